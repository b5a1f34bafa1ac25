// A rater needs no constraint: there are few, and if a race makes two of one name, `seen` looks at both.
MERGE (r:TgRater {name: $rater}) ON CREATE SET r:Rater
WITH r
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
MERGE (r)-[:SAW]->(e)
