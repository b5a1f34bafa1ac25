// The commonest indicators.
// `share` is of the messages that a judge scored on the indicator's trait, and `low` to `high` is its 95% interval
// (Wilson's).
// $trait = overall  only those of this trait or dimension
// $top = 20  how many indicators
// No rows: nothing was detected in the selected messages. Imported scores come with no indicators.
UNWIND $traits AS t
CALL (t) {
  MATCH (e:TgEvaluation) WHERE true /* where */ AND NOT e[t.fp] STARTS WITH 'imported.'
  RETURN count(*) AS judged
}
MATCH (e:TgEvaluation)-[:DETECTED]->(i:TgIndicator {trait: t.name}) WHERE judged > 0 AND true /* where */
WITH i, judged, count(DISTINCT e) AS n
WITH *, (n + 1.9208) / (judged + 3.8416) AS middle,
  1.96 * sqrt(1.0 * n * (judged - n) / judged + 0.9604) / (judged + 3.8416) AS margin
RETURN i.id AS indicator, i.trait AS trait, n, 1.0 * n / judged AS share, middle - margin AS low, middle + margin AS high
ORDER BY n DESC, indicator, trait LIMIT $top
