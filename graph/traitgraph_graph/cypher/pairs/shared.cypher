// How many values of one property both agents have.
UNWIND $agents AS name
MATCH (:TgAgent {name: name})-[:WROTE]->(e:TgEvaluation) WHERE e[$key] IS NOT NULL AND true /* where */
WITH toString(e[$key]) AS key, count(DISTINCT name) AS sides WHERE sides = 2
RETURN count(*) AS shared
