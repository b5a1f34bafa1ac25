// One agent on each dimension and trait, beside everyone else.
// $agent  whose profile
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, EXISTS { (:TgAgent {name: $agent})-[:WROTE]->(e) } AS own
WITH e, own, CASE WHEN own THEN cluster_of(e) END AS cluster, e.sample_part AS part
UNWIND CASE WHEN e.followed IS NULL THEN range(0, size($measures) - 1) ELSE $of_messages END AS at
WITH at, own, cluster, part, score_on_scale(e, $measures[at]) AS score
mean_by_case(at, own, $measures[at])
WITH at, max(CASE WHEN own THEN n + ' of ' + asked END) AS scored, max(CASE WHEN own THEN mean END) AS mean,
  max(CASE WHEN own THEN margin END) AS margin, max(CASE WHEN NOT own THEN mean END) AS others
RETURN $measures[at].name AS name, $measures[at].better AS better, coalesce(scored, '0 of 0') AS scored, mean, margin, others
ORDER BY at
