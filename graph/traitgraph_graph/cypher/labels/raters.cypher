// Whose labels the store holds, and the files that they came from. Oldest first.
MATCH (:TgRun {command: 'calibrate'})-[:MADE]->(j:TgJudgment)
RETURN j.rater AS rater, j.source AS source, j.source_digest AS digest, min(j.created_at) AS at
ORDER BY at
