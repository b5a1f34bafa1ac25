// How often each choice was made, for traits that have choices.
// `share` is of the messages that the trait applies to, and `low` to `high` is its 95% interval (Wilson's).
// $trait = overall  only this trait or dimension
// No rows: no selected message has a score on a trait with choices.
UNWIND range(0, size($choices) - 1) AS at
WITH at, $choices[at] AS t
CALL (t) {
  MATCH (e:TgEvaluation) WHERE true /* where */ AND on_scale(e, t) AND e[t.key] IS NOT NULL
  WITH e[t.key] AS choice, count(*) AS n
  RETURN collect({choice: choice, n: n}) AS made, sum(n) AS total
}
WITH * WHERE total > 0
UNWIND t.choices AS choice
WITH at, t, choice, total, coalesce(head([each IN made WHERE each.choice = choice | each.n]), 0) AS n
WITH *, (n + 1.9208) / (total + 3.8416) AS middle,
  1.96 * sqrt(1.0 * n * (total - n) / total + 0.9604) / (total + 3.8416) AS margin
RETURN t.name AS trait, choice, n, 1.0 * n / total AS share, round(middle - margin, 10) AS low,
  round(middle + margin, 10) AS high
ORDER BY at, n DESC, choice
