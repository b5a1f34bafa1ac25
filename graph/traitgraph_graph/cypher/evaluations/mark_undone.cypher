// Undoing a run changes no promotion but for this mark.
MATCH (r:TgRun {id: $run})
UNWIND $ids AS id
MATCH (:TgEvaluation {id: id})<-[p:PROMOTED]-(r)
SET p.undone = $undone
