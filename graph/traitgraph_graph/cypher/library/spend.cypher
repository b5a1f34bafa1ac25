// What each run cost, newest first.
// `total_usd` adds up that run and all before it. An unknown price leaves a cost empty, and the totals from there on.
// With a filter, only the calls about the selected messages count.
// $rubric = null  only the runs of this rubric
// $top = 20  how many runs
// No rows: no run has called a judge about the selected messages.
MATCH (r:TgRun) WHERE r.calls > 0 AND ($rubric IS NULL OR r.rubric = $rubric)
CALL (r) {
  WITH r WHERE $filtered
  MATCH (r)-[:MADE]->(j:TgJudgment)-[:OF]->(e:TgEvaluation) WHERE j.asked IS NOT NULL AND true /* where */
  RETURN count(j) AS asked, count(j.cost_usd) AS priced, sum(j.cost_usd) AS paid
}
// A run's own totals also cover messages that have been deleted since.
WITH r, CASE WHEN $filtered THEN asked ELSE r.calls END AS calls,
  CASE WHEN NOT $filtered THEN r.cost_usd WHEN priced = asked THEN paid END AS cost
WHERE calls > 0
WITH * ORDER BY r.started_at
WITH collect({run: r, calls: calls, cost: cost}) AS runs
UNWIND range(size(runs) - 1, 0, -1)[..$top] AS at
WITH runs, at, runs[at].run AS r
RETURN r.id AS run, date(r.started_at) AS day, r.command AS command, r.judge AS judge, runs[at].calls AS calls,
  runs[at].cost AS cost_usd, reduce(total = 0.0, each IN runs[..at + 1] | total + each.cost) AS total_usd
ORDER BY at DESC
