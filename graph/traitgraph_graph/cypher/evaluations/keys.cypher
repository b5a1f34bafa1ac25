// Which properties occur: a table needs its columns before its first row.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH DISTINCT keys(e) AS names
UNWIND names AS name
RETURN DISTINCT name
