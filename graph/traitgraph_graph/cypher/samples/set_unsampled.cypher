// A run that raises a message's rate is linked to it, so that an undo can take the rate back. So is a re-score that
// samples it for the first time. A message that an ingest brought in as part of a sample stays in it.
OPTIONAL MATCH (r:TgRun {id: $run})
UNWIND $marks AS mark
MATCH (e:TgEvaluation {id: mark[0]})
FOREACH (_ IN CASE WHEN r.command = 'rescore' OR (r IS NOT NULL AND e.sample_part IS NOT NULL) THEN [1] ELSE [] END |
  CREATE (r)-[:RAISED {rate: $rate, first_part: CASE WHEN e.sample_part IS NULL THEN mark[1].sample_part END}]->(e))
SET e += mark[1]
