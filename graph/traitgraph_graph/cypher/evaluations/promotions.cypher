// Enough for a before and after: no text is read.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN id, [(e)<-[p:PROMOTED]-(r:TgRun) | p {.*, run: r.id}] AS promotions
