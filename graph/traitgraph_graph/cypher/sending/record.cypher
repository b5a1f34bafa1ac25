UNWIND $rows AS row
MATCH (e:TgEvaluation {id: row.id})
SET e += row.properties
