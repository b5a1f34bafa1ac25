// The range of the numbers in one column.
WITH {keys: [$key], fp: '', mark: ''} AS column
MATCH (e:TgEvaluation)
WITH value_of(e, column) AS value
RETURN min(value) AS min, max(value) AS max
