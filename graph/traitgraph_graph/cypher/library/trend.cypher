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
MATCH (e:TgEvaluation) WHERE true /* where */ AND e.created_at IS NOT NULL
WITH unit, date.truncate(unit, datetime({datetime: e.created_at, timezone: 'UTC'})) AS period, split_of(e) AS split,
  cluster_of(e) AS cluster, e.sample_part AS part, value_of(e, $measure) AS score
WHERE score IS NOT NULL
mean_by_case(split, unit, period, $measure)
WITH unit, period, collect({split: split, n: n, mean: mean, margin: margin}) AS rows ORDER BY period DESC LIMIT $top
UNWIND rows AS row
RETURN row.split AS split, period, unit, row.n AS n, row.mean AS mean, row.margin AS margin
ORDER BY split, period
