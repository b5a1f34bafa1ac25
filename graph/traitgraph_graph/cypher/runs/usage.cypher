// What recent calls really used, for estimates. A run's first call fills the prompt cache, a short prompt is never
// cached, and a batch hits the cache only by luck, so none of those shows whether the server has one.
MATCH (r:TgRun {judge: $judge}) WHERE r.calls > 0
WITH r ORDER BY r.started_at DESC LIMIT 5
CALL (r) {
  MATCH (r)-[:MADE]->(j:TgJudgment) WHERE j.output_tokens > 0 AND j.outcome IN ['scored', 'escalated', 'assessed']
    AND NOT j.purpose IN ['proposal', 'location']
  RETURN j LIMIT 200
}
WITH r, j, j.input_tokens + j.cache_read_tokens + j.cache_write_tokens >= $shortest_cached
  AND NOT EXISTS { (r)-[:SUBMITTED]->() } AS could_hit
RETURN coalesce(j.asked_model, j.model) AS model, avg(j.asked) AS traits, avg(j.output_tokens) AS output_tokens,
  count(CASE WHEN could_hit THEN j END) - count(DISTINCT CASE WHEN could_hit THEN r END) AS cache_tries,
  count(CASE WHEN could_hit AND j.cache_read_tokens > 0 THEN j END) AS cache_hits,
  count(CASE WHEN j.cache_write_tokens > 0 THEN j END) AS cache_writes
