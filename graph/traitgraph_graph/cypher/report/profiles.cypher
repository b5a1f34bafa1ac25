// Some agents' means on each measure.
UNWIND $names AS name
MATCH (:TgAgent {name: name})-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
UNWIND $measures AS m
WITH name, m.key AS key, CASE WHEN coalesce(e[m.fp], '') CONTAINS m.mark THEN e[m.keys[0]] END AS score
RETURN name, key, count(score) AS n, avg(score) AS mean
