// Agents in order, allowing for how few messages some have.
// `estimate` pulls an agent's mean toward everyone's, the more so the fewer its messages. The order is by the
// cautious end of its 95% interval, `low` to `high`, so one lucky message does not win.
// $trait = overall  a trait or dimension
// $first = best|worst  which end comes first
// $top = 20  how many agents
// No rows: no selected message has both an agent and this score.
MATCH (a:TgAgent)-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
  AND on_scale(e, $measure)
WITH a, reduce(total = 0.0, key IN $measure.keys | total + e[key]) / size($measure.keys) AS score,
  weight_of(e.sample_part, $measure) AS weight
WHERE score IS NOT NULL
WITH a, count(*) AS n, sum(score * weight) / sum(weight) AS mean, coalesce(stDevP(score), 0.0) ^ 2 * count(*) AS squares
WITH count(*) AS k, sum(n) AS total, sum(n ^ 2) AS sizes,
  sum(n * mean) AS scores, sum(n * mean ^ 2) AS raw, sum(squares) AS within
WHERE k > 0
// One-way analysis of variance: `noise` is pooled within agents, `spread` is between them.
WITH *, scores / total AS grand, raw - scores ^ 2 / total AS between
// One made-up difference of half a step keeps the noise above zero.
WITH *, (CASE WHEN total > k THEN within ELSE between END + ($measure.step / 2) ^ 2)
  / CASE WHEN total > k THEN total - k + 1 ELSE k END AS noise
WITH *, CASE WHEN k > 1 THEN (between - (k - 1) * noise) / (total - sizes / total) ELSE noise END AS spread
WITH *, CASE WHEN spread > noise / 20 THEN spread ELSE noise / 20 END AS spread
// Everyone's mean counts for as much as `prior` messages: at least 1, at most 20.
WITH grand, noise, spread, CASE WHEN noise > spread THEN noise / spread ELSE 1.0 END AS prior
// A second pass. Were the agents kept in a list, the sort would count its size once a row and run out of memory.
CALL () {
  MATCH (a:TgAgent)-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
  WITH a, cluster_of(e) AS cluster, e.sample_part AS part, value_of(e, $measure) AS score WHERE score IS NOT NULL
  mean_by_case(a, $measure)
  RETURN a.name AS agent, n, mean, coalesce(margin, $measure.max - $measure.min) AS own
}
WITH agent, n, mean, own, (n * mean + prior * grand) / (n + prior) AS estimate,
  1.96 * sqrt(n * noise + prior ^ 2 * spread) / (n + prior) AS pooled
// An agent may be unlike the rest, so the interval also covers that of its own scores alone.
WITH agent, n, mean, estimate, CASE WHEN mean - own < estimate - pooled THEN mean - own ELSE estimate - pooled END AS low,
  CASE WHEN mean + own > estimate + pooled THEN mean + own ELSE estimate + pooled END AS high
WITH agent, n, mean, estimate, CASE WHEN low > $measure.min THEN low ELSE $measure.min END AS low,
  CASE WHEN high < $measure.max THEN high ELSE $measure.max END AS high,
  $measure.sign * CASE $first WHEN 'best' THEN 1 ELSE -1 END AS direction
RETURN agent, n, mean, estimate, low, high
ORDER BY round(CASE direction WHEN 1 THEN -low ELSE high END, 6), round(-direction * estimate, 9), agent LIMIT $top
