// How conversations develop: the mean at each turn.
// `change` compares each message with the one that it follows, so short conversations dropping out do not move it.
// $trait = overall  a trait or dimension
// $top = 20  how many turns
// No rows: no selected message with this score follows another, or is followed.
MATCH (first:TgEvaluation)
WHERE EXISTS { (first)<-[:FOLLOWS]-(:TgEvaluation) } AND NOT EXISTS { (first)-[:FOLLOWS]->(:TgEvaluation) }
MATCH path = (first)<-[:FOLLOWS*0..]-(e:TgEvaluation) WHERE length(path) < $top AND true /* where */
WITH e, min(length(path)) + 1 AS turn
WITH turn, cluster_of(e) AS cluster, e.sample_part AS part,
  [each IN [e] + [(e)-[:FOLLOWS]->(before:TgEvaluation) | before] | value_of(each, $measure)] AS scores
WHERE scores[0] IS NOT NULL
UNWIND [false, true] AS is_change
WITH turn, is_change, cluster, part, CASE WHEN is_change THEN scores[0] - scores[1] ELSE scores[0] END AS score
mean_by_case(turn, is_change, {step: $measure.step,name: $measure.name})
RETURN turn, max(n) AS n, max(CASE WHEN NOT is_change THEN mean END) AS mean, min(n) AS pairs,
  max(CASE WHEN is_change THEN mean END) AS change, max(CASE WHEN is_change THEN margin_of_change(margin, $measure) END) AS margin
ORDER BY turn
