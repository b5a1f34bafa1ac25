// A condition on `e`: a meta column has this value, in any letter case; with no value, that it has any.
CASE WHEN $column.value IS NULL THEN e[$column.key] IS NOT NULL ELSE toLower(toString(e[$column.key])) = $column.value END
