// A run's judgments and promotions. Its totals grow in the same transaction, so they are right after a crash too.
MATCH (r:TgRun {id: $run})
SET r._lock = true REMOVE r._lock
SET r.calls = r.calls + $totals.calls, r.changed = r.changed + $totals.changed,
  r.cost_usd = r.cost_usd + $totals.cost_usd,
  r.input_tokens = r.input_tokens + $totals.input_tokens, r.output_tokens = r.output_tokens + $totals.output_tokens,
  r.cache_read_tokens = r.cache_read_tokens + $totals.cache_read_tokens,
  r.cache_write_tokens = r.cache_write_tokens + $totals.cache_write_tokens,
  r.changed_at = CASE WHEN $totals.changed > 0 THEN datetime.realtime() ELSE r.changed_at END
FOREACH (judgment IN $unattached |
  CREATE (r)-[:MADE]->(j:Judgment:TgJudgment)
  SET j = judgment, j.created_at = datetime(judgment.created_at))
WITH r
UNWIND $rows AS row
MATCH (e:TgEvaluation {id: row.id})
FOREACH (judgment IN row.judgments |
  CREATE (r)-[:MADE]->(j:Judgment:TgJudgment)-[:OF]->(e)
  SET j = judgment, j.created_at = datetime(judgment.created_at))
FOREACH (promotion IN row.promotions | CREATE (r)-[p:PROMOTED]->(e) SET p = promotion)
