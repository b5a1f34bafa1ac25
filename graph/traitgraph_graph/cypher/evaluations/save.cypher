// Write what was worked out under the lock. Only the traits in `replaced` lose their detections and their location.
UNWIND $rows AS row
MATCH (e:TgEvaluation {id: row.id})
SET e += row.properties
WITH e, row WHERE size(row.replaced) > 0
MATCH (e)-[d:DETECTED|WENT_WRONG_AT]->(i) WHERE coalesce(i.trait, d.trait) IN row.replaced
DELETE d
