// The mean by day, week or month.
// Periods are in UTC, and each is named by its first day.
// $trait = overall  a trait or dimension
// $by = auto|day|week|month  the length of a period
// $top = 60  how many of the latest periods
// No rows: no selected message has both a time and this score.
CALL () {
  MATCH (e:TgEvaluation) WHERE true /* where */ AND all(key IN $measure.keys WHERE e[key] IS NOT NULL)
  WITH duration.inDays(min(e.created_at), max(e.created_at)).days AS days
  RETURN CASE WHEN $by <> 'auto' THEN $by WHEN days <= 31 THEN 'day' WHEN days <= 210 THEN 'week' ELSE 'month' END AS unit
}
MATCH (e:TgEvaluation) WHERE true /* where */
  AND e.created_at IS NOT NULL AND on_scale(e, $measure)
WITH unit, date.truncate(unit, datetime({datetime: e.created_at, timezone: 'UTC'})) AS period,
  reduce(total = 0.0, key IN $measure.keys | total + e[key]) / size($measure.keys) AS score
WHERE score IS NOT NULL
WITH unit, period, count(*) AS n, avg(score) AS mean, stDev(score) AS deviation
ORDER BY period DESC LIMIT $top
WITH *, CASE WHEN n > 1 THEN coalesce($t95[n - 1], 1.96) * deviation / sqrt(n) END AS margin,
  // A few equal scores have no variance, and must not pass for certainty.
  CASE WHEN n > 1 THEN $measure.step * (1 - 0.05 ^ (1.0 / n)) END AS least
RETURN period, unit, n, mean, CASE WHEN margin > least THEN margin ELSE least END AS margin
ORDER BY period
