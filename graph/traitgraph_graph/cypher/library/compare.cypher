// Two agents side by side, on each dimension and trait.
// `gap` is the first agent's mean less the other's. One is named `ahead` only when the gap is half as large again
// as its margin, since many traits are compared at once.
// $agent  one agent
// $other  the other
UNWIND [$agent, $other] AS name
MATCH (:TgAgent {name: name})-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
WITH DISTINCT name, e, cluster_of(e) AS cluster, e.sample_part AS part
UNWIND range(0, size($measures) - 1) AS at
WITH name, at, cluster, part, score_on_scale(e, $measures[at]) AS score
mean_by_case(name, at, $measures[at])
WITH at, collect({name: name, n: n, mean: mean, margin: uncut_margin}) AS sides
WITH at, $measures[at] AS m,
  head([side IN sides WHERE side.name = $agent]) AS a, head([side IN sides WHERE side.name = $other]) AS b
WITH *, a.mean - b.mean AS gap, sqrt(a.margin ^ 2 + b.margin ^ 2) AS margin
RETURN m.name AS name, coalesce(a.n, 0) AS n, a.mean AS mean, coalesce(b.n, 0) AS other_n, b.mean AS other, gap,
  margin_of_change(margin, m) AS margin,
  CASE WHEN gap * m.sign > 1.5 * margin THEN $agent WHEN gap * m.sign < -1.5 * margin THEN $other END AS ahead
ORDER BY at
