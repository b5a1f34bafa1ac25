// Each figure's mean by day, over the 60 days up to the latest message. A figure is a trait's score, or one of its choices.
CALL () {
  MATCH (e:TgEvaluation) WHERE true /* where */
  RETURN date(datetime({datetime: coalesce(max(e.created_at), datetime()), timezone: 'UTC'})) - duration('P60D') AS start
}
MATCH (e:TgEvaluation) WHERE true /* where */ AND e.created_at IS NOT NULL
WITH e, start, date(datetime({datetime: e.created_at, timezone: 'UTC'})) AS day, cluster_of(e) AS cluster,
  e.sample_part AS part WHERE day > start
UNWIND range(0, size($figures) - 1) AS at
WITH e, day, cluster, part, at, $figures[at] AS figure
WITH day, cluster, part, at, figure, score_on_scale(e, figure) AS answer WHERE answer IS NOT NULL
WITH day, cluster, part, at,
  CASE WHEN figure.choice IS NULL THEN answer WHEN answer = figure.choice THEN 1.0 ELSE 0.0 END AS score
mean_by_case(at, day, $figures[at])
RETURN at, day, n, mean, margin ORDER BY at, day
