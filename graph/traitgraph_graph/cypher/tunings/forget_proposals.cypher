// A rejected proposal may quote a message. Without its `sent_hash`, what is left is never taken for an answer.
MATCH (r:TgRun {command: 'tune'})
WHERE EXISTS { MATCH (r)-[:LEARNED_FROM]->(e:TgEvaluation) WHERE e.id IN $ids }
MATCH (r)-[:MADE]->(j:TgJudgment {purpose: 'proposal'})
REMOVE j.assessment, j.sent_hash
