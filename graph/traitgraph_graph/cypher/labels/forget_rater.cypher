// A label is never promoted, so no score depends on it. In batches, to keep each transaction small.
MATCH (:TgRun {command: 'calibrate'})-[:MADE]->(j:TgJudgment) WHERE j.rater IN $spellings
WITH j LIMIT $limit
DETACH DELETE j
RETURN count(*) AS forgotten
