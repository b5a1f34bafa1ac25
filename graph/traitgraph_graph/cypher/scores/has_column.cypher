// Whether any message has this property. It stops at the first.
MATCH (e:TgEvaluation) WHERE e[$key] IS NOT NULL
RETURN e.id AS id LIMIT 1
