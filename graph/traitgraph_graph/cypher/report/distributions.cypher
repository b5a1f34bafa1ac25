// A histogram of each measure. Bars are centred on `width` steps from the scale's minimum.
// The flag threshold can fall inside a bar, so a bar's flagged scores are counted apart.
MATCH (e:TgEvaluation) WHERE true /* where */
UNWIND $measures AS m
WITH m, CASE WHEN coalesce(e[m.fp], '') CONTAINS m.mark THEN e[m.keys[0]] END AS score
WHERE score IS NOT NULL
RETURN m.key AS key, toInteger(floor((score - m.min) / m.width + 0.500000001)) AS bar,
  m.kind = 'trait' AND round((score - m.worst) / (m.best - m.worst), 10) <= $flag_at AS flagged,
  count(*) AS n, min(score) AS lowest, max(score) AS highest
ORDER BY bar, flagged DESC
