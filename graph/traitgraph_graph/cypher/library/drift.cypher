// Which agents changed, from their earlier messages to their later.
// The clearest changes come first. One is called better or worse only when it is half as large again as its
// margin, since many agents are compared at once.
// $trait = overall  a trait or dimension
// $top = 20  how many agents
// No rows: no agent has four selected messages with a time and this score.
MATCH (a:TgAgent)-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
  AND e.created_at IS NOT NULL AND on_scale(e, $measure)
WITH a, e, reduce(total = 0.0, key IN $measure.keys | total + e[key]) / size($measure.keys) AS score
WHERE score IS NOT NULL
WITH a, score ORDER BY e.created_at, e.id
WITH a, collect(score) AS scores WHERE size(scores) >= 4
CALL (scores) {
  UNWIND range(0, size(scores) - 1) AS at
  WITH at >= size(scores) / 2 AS late, scores[at] AS score
  WITH late, count(*) AS n, avg(score) AS mean, stDev(score) AS deviation
  WITH late, mean, coalesce($t95[n - 1], 1.96) * deviation / sqrt(n) AS margin,
    // A few equal scores have no variance, and must not pass for certainty.
    $measure.step * (1 - 0.05 ^ (1.0 / n)) AS least
  RETURN max(CASE WHEN NOT late THEN mean END) AS earlier, max(CASE WHEN late THEN mean END) AS later,
    sqrt(sum(CASE WHEN margin > least THEN margin ELSE least END ^ 2)) AS margin
}
WITH *, later - earlier AS change
RETURN a.name AS agent, size(scores) AS n, earlier, later, change, margin,
  CASE WHEN abs(change) <= 1.5 * margin THEN 'unclear' WHEN change * $measure.sign > 0 THEN 'better' ELSE 'worse' END
    AS verdict
ORDER BY abs(change) / margin DESC, agent LIMIT $top
