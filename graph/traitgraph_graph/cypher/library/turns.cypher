// How conversations develop: the mean at each turn.
// `change` compares each message with the one that it follows, so short conversations dropping out do not move it.
// $trait = overall  a trait or dimension
// $top = 20  how many turns
// No rows: no selected message with this score follows another, or is followed.
MATCH (first:TgEvaluation)
WHERE EXISTS { (first)<-[:FOLLOWS]-(:TgEvaluation) } AND NOT EXISTS { (first)-[:FOLLOWS]->(:TgEvaluation) }
MATCH path = (first)<-[:FOLLOWS*0..]-(e:TgEvaluation) WHERE length(path) < $top AND true /* where */
WITH e, min(length(path)) + 1 AS turn
WITH turn, [each IN [e] + [(e)-[:FOLLOWS]->(before:TgEvaluation) | before] |
  CASE WHEN on_scale(each, $measure)
  THEN reduce(total = 0.0, key IN $measure.keys | total + each[key]) / size($measure.keys) END] AS scores
WHERE scores[0] IS NOT NULL
WITH turn, scores[0] AS score, scores[0] - scores[1] AS step
WITH turn, count(*) AS n, avg(score) AS mean, count(step) AS pairs, avg(step) AS change, stDev(step) AS deviation
WITH *, CASE WHEN pairs > 1 THEN coalesce($t95[pairs - 1], 1.96) * deviation / sqrt(pairs) END AS margin,
  // A few equal changes have no variance, and must not pass for certainty.
  CASE WHEN pairs > 1 THEN $measure.step * (1 - 0.05 ^ (1.0 / pairs)) END AS least
RETURN turn, n, mean, pairs, change, CASE WHEN margin > least THEN margin ELSE least END AS margin
ORDER BY turn
