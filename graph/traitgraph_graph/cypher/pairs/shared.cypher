// Whether two agents have any value of one property in common. It stops at the first.
MATCH (:TgAgent {name: $agents[0]})-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
WITH collect(toString(e[$key])) AS keys
MATCH (:TgAgent {name: $agents[1]})-[:WROTE]->(e:TgEvaluation) WHERE toString(e[$key]) IN keys AND true /* where */
RETURN e.id AS id LIMIT 1
