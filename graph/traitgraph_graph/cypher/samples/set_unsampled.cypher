// A run that raises a message's rate is linked to it, so that an undo can take the rate back.
OPTIONAL MATCH (r:TgRun {id: $run})
UNWIND $marks AS mark
MATCH (e:TgEvaluation {id: mark[0]})
FOREACH (_ IN CASE WHEN r IS NOT NULL AND e.sample_part IS NOT NULL THEN [1] ELSE [] END |
  CREATE (r)-[:RAISED {rate: $rate}]->(e))
SET e += mark[1]
