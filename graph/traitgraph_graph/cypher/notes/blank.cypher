// Notes lose their words with the change to their message, so that no kill leaves any behind. `sync_notes` follows.
// An answer that groups notes may repeat them. Without its `sent_hash`, what is left is never taken for an answer.
MATCH (n:TgNote)-[:ABOUT]->(e:TgEvaluation) WHERE e.id IN $ids
REMOVE n.text, n.quote, n.tool
WITH count(n) AS notes WHERE notes > 0
MATCH (:TgRun {command: 'discover'})-[:MADE]->(j:TgJudgment {purpose: 'grouping'})
REMOVE j.assessment, j.sent_hash
