// The messages whose scores a run set; with $undone, only those where that mark is as given.
MATCH (:TgRun {id: $run})-[p:PROMOTED]->(e:TgEvaluation)
WHERE $undone IS NULL OR coalesce(p.undone, false) = $undone
RETURN DISTINCT e.id AS id
