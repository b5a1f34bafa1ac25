// Written before the proposer is asked, so that a run which is killed is remembered too.
MATCH (r:TgRun {id: $run})
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
MERGE (r)-[:LEARNED_FROM]->(e)
