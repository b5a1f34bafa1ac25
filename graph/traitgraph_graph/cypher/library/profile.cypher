// One agent on each dimension and trait, beside everyone else.
// $agent  whose profile
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, EXISTS { (:TgAgent {name: $agent})-[:WROTE]->(e) } AS own
UNWIND range(0, size($measures) - 1) AS at
WITH e, own, at, $measures[at] AS m
WITH at, own, m, e WHERE m.unit = 'message' OR e.followed IS NULL
WITH at, own, score_on_scale(e, m) AS score
WITH at, own, CASE WHEN own THEN score END AS theirs, CASE WHEN NOT own THEN score END AS rest
WITH at, count(CASE WHEN own THEN 1 END) AS messages, count(theirs) AS n, avg(theirs) AS mean,
  stDev(theirs) AS deviation, avg(rest) AS others
WITH *, $measures[at] AS m
WITH *, CASE WHEN n > 1 THEN coalesce($t95[n - 1], 1.96) * deviation / sqrt(n) END AS margin,
  // A few equal scores have no variance, and must not pass for certainty.
  CASE WHEN n > 1 THEN m.step * (1 - 0.05 ^ (1.0 / n)) END AS least
RETURN m.name AS name, m.better AS better, n + ' of ' + messages AS scored, mean,
  CASE WHEN margin > least THEN margin ELSE least END AS margin, others
ORDER BY at
