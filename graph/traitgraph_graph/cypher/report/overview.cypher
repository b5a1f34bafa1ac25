// Small whatever the store's size: one row for each verdict.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, any(t IN $traits WHERE e[t.fp] CONTAINS t.mark
  AND round((e[t.keys[0]] - t.worst) / (t.best - t.worst), 10) <= $flag_at) AS flagged
RETURN e[$verdict] AS verdict, count(*) AS messages, count(CASE WHEN flagged THEN 1 END) AS flagged,
  min(e.created_at) AS first, max(e.created_at) AS last
ORDER BY messages DESC, verdict
