// The same as `score_on_scale`, for a measure that may be a mean of several properties, or a column.
CASE WHEN on_scale(#1, #2) THEN reduce(total = 0.0, key IN #2.keys |
  total + CASE #1[key] WHEN true THEN 1 WHEN false THEN 0 ELSE toFloatOrNull(#1[key]) END) / size(#2.keys) END
