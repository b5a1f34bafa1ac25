// The messages that do worst on a trait or dimension.
// A message with the best possible score is left out, so there may be fewer rows than `top`.
// $trait = overall  a trait or dimension
// $top = 10  how many messages
// No rows: no selected message has this score, or all have the best possible one.
MATCH (e:TgEvaluation) WHERE true /* where */
  AND on_scale(e, $measure)
WITH e, reduce(total = 0.0, key IN $measure.keys | total + e[key]) / size($measure.keys) AS score
WHERE round(score - $measure.best, 10) <> 0
WITH e, score ORDER BY score * $measure.sign, e.id LIMIT $top
RETURN e.id AS id, head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent, score,
  left(e.content, 120) + CASE WHEN size(e.content) > 120 THEN '…' ELSE '' END AS excerpt
ORDER BY score * $measure.sign, id
