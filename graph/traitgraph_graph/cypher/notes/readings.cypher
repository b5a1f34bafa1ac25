// The latest answer of `discover` on each message that still ends its conversation.
MATCH (:TgRun {command: 'discover'})-[:MADE]->(j:TgJudgment {purpose: 'notes'})-[:OF]->(e:TgEvaluation)
WHERE j.assessment IS NOT NULL AND e.followed IS NULL
WITH e, j ORDER BY j.created_at DESC
WITH e, head(collect(j)) AS j
RETURN e.id AS id, j.id AS judgment, j.prompt_hash AS prompt_hash, coalesce(j.seen, []) AS seen, j.assessment AS answer,
  j.text_hash IN [e.text_hash] + coalesce(e.earlier_text_hashes, []) AS same_text
