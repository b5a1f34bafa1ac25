// What recent calls really used, for estimates.
MATCH (r:TgRun {judge: $judge}) WHERE r.calls > 0
WITH r ORDER BY r.started_at DESC LIMIT 5
CALL (r) {
  MATCH (r)-[:MADE]->(j:TgJudgment) WHERE j.output_tokens > 0 AND j.outcome IN ['scored', 'escalated', 'assessed']
    AND j.purpose <> 'proposal'
  RETURN j LIMIT 200
}
RETURN j.model AS model, avg(j.asked) AS traits, avg(j.output_tokens) AS output_tokens
