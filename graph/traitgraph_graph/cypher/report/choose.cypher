// The messages to embed: flagged ones, worst first, then the newest. Each kind has its own limit.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, [goodness IN [t IN $traits WHERE e[t.fp] CONTAINS t.mark |
  round((e[t.keys[0]] - t.worst) / (t.best - t.worst), 10)] WHERE goodness <= $flag_at] AS flags
WHERE (size(flags) > 0) = $flagged
RETURN e.id AS id
ORDER BY reduce(worst = 1.0, each IN flags | CASE WHEN each < worst THEN each ELSE worst END), size(flags) DESC,
  e.created_at IS NULL, e.created_at DESC, id
LIMIT $top
