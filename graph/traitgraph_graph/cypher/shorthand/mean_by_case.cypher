// From rows of `score` and `cluster` to each key's `asked`, `n`, `cases`, `mean` and `margin`, as `stats/grouped.py` has it.
// The messages of one case move together, so the margin is from a jackknife over cases. Equal sizes are summed first.
WITH #1, cluster, count(*) AS asked, count(score) AS n, sum(score) AS total, sum(score * score) AS squares
WITH #1, CASE WHEN cluster IS NULL THEN 1 ELSE n END AS size, sum(asked) AS asked, sum(total) AS total,
  sum(CASE WHEN cluster IS NULL THEN n ELSE sign(n) END) AS cases, sum(squares) AS squares,
  sum(CASE WHEN cluster IS NULL THEN squares ELSE total * total END) AS totals_squared
WITH *, size * (1 + (size - 1) * 0.03) AS weight
WITH #1, sum(asked) AS asked, sum(size * cases) AS n, sum(cases) AS cases, sum(total) AS total, sum(squares) AS squares,
  sum(cases * weight) AS weights, sum(cases * weight ^ 2) AS weights_squared,
  collect({size: size, cases: cases, total: total, squared: totals_squared}) AS sizes
WITH *, CASE WHEN n > 0 THEN 1.0 * total / n END AS mean, #2 AS scale,
  // Cases of unequal sizes count as fewer.
  CASE WHEN cases > 1 THEN toInteger(weights ^ 2 / weights_squared + 1e-9) - 1 END AS freedom
WITH *, CASE WHEN cases > 1 THEN coalesce($t95[CASE freedom WHEN 0 THEN 1 ELSE freedom END], 1.96) * sqrt(abs(
  reduce(shifts = 0.0, s IN sizes |
    shifts + (s.squared - 2 * s.size * mean * s.total + s.cases * (s.size * mean) ^ 2) / (n - s.size) ^ 2)
  ) * (cases - 1) / cases) END AS scatter
WITH *, CASE WHEN cases > 1 THEN reduce(most = scatter, least IN [
    // A few equal scores have no variance, and must not pass for certainty.
    scale.step * (1 - 0.05 ^ (1.0 / cases)),
    // Near 0 or 1 a rate's interval is lopsided, so this reaches to the far end of Wilson's.
    CASE WHEN [scale.min, scale.max, scale.step] = [0, 1, 1]
      THEN (3.8416 * abs(mean - 0.5) + 1.96 * sqrt(n * abs(mean * (1 - mean)) + 0.9604)) / (n + 3.8416) END
  ] | CASE WHEN least > most THEN least ELSE most END) END AS margin
