// The commonest indicators.
// `share` is of the messages that a judge scored on the indicator's trait, and `low` to `high` is its 95% interval
// (Wilson's).
// $trait = overall  only those of this trait or dimension
// $top = 20  how many indicators
// No rows: nothing was detected in the selected messages. Imported scores come with no indicators.
UNWIND $traits AS t
CALL (t) {
  MATCH (e:TgEvaluation) WHERE true /* where */ AND NOT e[t.fp] STARTS WITH 'imported.'
  WITH weight_of(e.sample_part, t) AS weight
  RETURN sum(weight) AS whole, sum(weight ^ 2) AS squares
}
MATCH (e:TgEvaluation)-[:DETECTED]->(i:TgIndicator {trait: t.name}) WHERE whole > 0 AND true /* where */
WITH DISTINCT t, i, e, whole, whole ^ 2 / squares AS worth
WITH i, worth, whole, count(*) AS n, sum(weight_of(e.sample_part, t)) AS found
WITH *, found / whole AS share
WITH *, (worth * share + 1.9208) / (worth + 3.8416) AS middle,
  1.96 * sqrt(worth * abs(share * (1 - share)) + 0.9604) / (worth + 3.8416) AS margin
RETURN i.id AS indicator, i.trait AS trait, n, share, round(middle - margin, 10) AS low, round(middle + margin, 10) AS high
ORDER BY n DESC, indicator, trait LIMIT $top
