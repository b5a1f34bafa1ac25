// Whether any of these messages was not in its agent's latest ingest.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
WITH e, $latest[coalesce(head([(a:TgAgent)-[:WROTE]->(e) | a.name]), '')] AS latest
WHERE coalesce(coalesce(e.seen_at, e.stored_at) < latest, latest IS NOT NULL)
RETURN e.id AS id LIMIT 1
