// A sample is a run that points at the messages it drew, and remembers what it drew them from.
MATCH (r:TgRun {id: $id})
SET r += $properties
WITH r
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
CREATE (r)-[:DREW]->(e)
