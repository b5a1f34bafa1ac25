// From rows of `score`, `cluster` and `part` to each key's `asked`, `n`, `cases`, `mean` and `margin`, as `stats/grouped.py` has it.
// The messages of one case move together, so the margin is from a jackknife over cases. Equal cases are summed first.
WITH #1, cluster, part, count(*) AS asked, count(score) AS n, sum(score) AS total, sum(score * score) AS squares
WITH #1, cluster, asked, n, total, squares, weight_of(part, #2) AS weight
WITH #1, cluster, CASE WHEN cluster IS NULL THEN weight END AS lone_weight, sum(asked) AS asked, sum(n) AS n,
  sum(total) AS unweighted, sum(n * weight) AS mass, sum(total * weight) AS total, sum(squares * weight ^ 2) AS squares
WITH #1, CASE WHEN cluster IS NULL THEN 1 ELSE n END AS size, coalesce(lone_weight, mass) AS mass, sum(asked) AS asked,
  sum(unweighted) AS unweighted, sum(total) AS total, sum(CASE WHEN cluster IS NULL THEN n ELSE sign(n) END) AS cases,
  sum(CASE WHEN cluster IS NULL THEN squares ELSE total * total END) AS totals_squared
WITH *, CASE WHEN size > 0 THEN mass ^ 2 / size ELSE 0.0 END AS mass_squared
WITH *, mass_squared * (1 + (size - 1) * 0.03) AS variance
WITH #1, sum(asked) AS asked, sum(size * cases) AS n, sum(cases) AS cases, sum(unweighted) AS unweighted,
  sum(total) AS total, sum(cases * mass) AS whole, sum(cases * mass_squared) AS masses_squared,
  sum(cases * variance) AS variances, sum(cases * variance ^ 2) AS variances_squared,
  collect(CASE WHEN cases > 0 THEN {mass: mass, cases: cases, total: total, squared: totals_squared} END) AS sizes
WITH *, CASE WHEN n > 0 THEN total / whole END AS mean, #2 AS scale,
  // Messages of unequal weights, and cases of unequal sizes, count as fewer.
  CASE WHEN n > 0 THEN whole ^ 2 / masses_squared END AS worth,
  CASE WHEN cases > 1 THEN toInteger(variances ^ 2 / variances_squared + 1e-9) - 1 END AS freedom
WITH *, CASE WHEN cases > 1 THEN coalesce($t95[CASE freedom WHEN 0 THEN 1 ELSE freedom END], 1.96) * sqrt(abs(
  reduce(shifts = 0.0, s IN sizes |
    shifts + (s.squared - 2 * s.mass * mean * s.total + s.cases * (s.mass * mean) ^ 2) / (whole - s.mass) ^ 2)
  ) * (cases - 1) / cases) END AS scatter
WITH *, CASE WHEN cases > 1 THEN reduce(most = scatter, least IN [
    // A few equal scores have no variance, and must not pass for certainty.
    scale.step * (1 - 0.05 ^ (n / worth / cases)),
    // Near 0 or 1 a rate's interval is lopsided, so this reaches to the far end of Wilson's.
    CASE WHEN [scale.min, scale.max, scale.step] = [0, 1, 1]
      THEN (3.8416 * abs(mean - 0.5) + 1.96 * sqrt(worth * abs(mean * (1 - mean)) + 0.9604)) / (worth + 3.8416) END
  ] | CASE WHEN least > most THEN least ELSE most END) END AS uncut_margin,
  (scale.max - scale.min) / 2.0 + abs(mean - (scale.max + scale.min) / 2.0) AS to_far_end
WITH *, CASE WHEN uncut_margin > to_far_end THEN to_far_end ELSE uncut_margin END AS margin
