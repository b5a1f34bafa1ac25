UNWIND $marks AS mark
MATCH (e:TgEvaluation {id: mark[0]})
WITH e, mark, [key IN keys(e) WHERE e.sample_rate IS NULL AND key STARTS WITH 'fp_' | substring(key, 3)] AS scored
SET e.unsampled = mark[1], e.sample_rate = mark[2],
  e.scored_before_sample = CASE WHEN size(scored) > 0 THEN scored ELSE e.scored_before_sample END
