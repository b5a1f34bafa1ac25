// The words themselves and not a hash, so that a candidate is still recognised after it was touched up by hand.
MATCH (r:TgRun {id: $run})
SET r.tuned_from = $tuned_from, r.tuned_to = $tuned_to
