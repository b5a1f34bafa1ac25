// Which agents changed, from their earlier messages to their later.
// The clearest changes come first. One is called better or worse only when it is half as large again as its margin,
// and so large that chance would give it to none of the agents 19 times in 20.
// $trait = overall  a trait or dimension
// $top = 20  how many agents
// No rows: no agent has four selected messages with a time and this score.
MATCH (a:TgAgent)-[:WROTE]->(e:TgEvaluation) WHERE true /* where */ AND e.created_at IS NOT NULL
WITH a, e, value_of(e, $measure) AS score WHERE score IS NOT NULL
WITH a, [score, cluster_of(e), e.sample_part] AS scored ORDER BY e.created_at, e.id
WITH a, collect(scored) AS scores WHERE size(scores) >= 4
CALL (scores) {
  UNWIND range(0, size(scores) - 1) AS at
  WITH at >= size(scores) / 2 AS late, scores[at][0] AS score, scores[at][1] AS cluster, scores[at][2] AS part
  mean_by_case(late, $measure)
  RETURN max(CASE WHEN NOT late THEN mean END) AS earlier, max(CASE WHEN late THEN mean END) AS later,
    min(cases) AS fewest, max(cases) AS most, CASE WHEN count(margin) = 2 THEN sqrt(sum(uncut_margin ^ 2)) END AS margin
}
WITH a.name AS agent, size(scores) AS n, earlier, later, later - earlier AS change, margin, fewest, most
WITH *, coalesce(abs(change) / margin, 0) AS margins, CASE WHEN fewest > 1 THEN fewest - 1.0 ELSE 1.0 END AS freedom
// Student's t as a normal deviate, by Wallace's formula.
WITH *, sqrt(freedom * log(1 + (margins * coalesce($t95[toInteger(freedom)], 1.96)) ^ 2 / freedom))
  * (8 * freedom + 1) / (8 * freedom + 3) AS z
ORDER BY margins DESC, agent
WITH count(margin) AS agents, collect({agent: agent, n: n, earlier: earlier, later: later, change: change, margin: margin,
  // A bound on the normal tail, and the chance that shuffling the cases would part them this cleanly.
  p_values: CASE WHEN margins > 1.5 THEN [0.8 * exp(-0.5 * z * z) / z,
    reduce(chance = 2.0, k IN range(1, fewest)[..50] | chance * k / (most + k))] END})[..$top] AS rows
UNWIND rows AS row
RETURN row.agent AS agent, row.n AS n, row.earlier AS earlier, row.later AS later, row.change AS change,
  margin_of_change(row.margin, $measure) AS margin,
  CASE WHEN row.p_values IS NULL OR any(p IN row.p_values WHERE p * agents > 0.05) THEN 'unclear'
    WHEN row.change * $measure.sign > 0 THEN 'better' ELSE 'worse' END AS verdict
