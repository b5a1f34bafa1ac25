// A condition on `e`: a meta column has this number, or this text in any letter case; with no value, that it has any.
CASE WHEN $column.spellings IS NULL THEN e[$column.key] IS NOT NULL
  ELSE e[$column.key] = $column.number OR toLower(toStringOrNull(e[$column.key])) IN $column.spellings END
