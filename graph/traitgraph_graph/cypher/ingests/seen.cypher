// Note that a later ingest had these messages too.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
SET e.seen_at = $now
