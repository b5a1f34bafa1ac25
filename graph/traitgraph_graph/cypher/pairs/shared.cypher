// Whether two agents have any key in common. It stops at the first. With `$caseless`, only replies with no case count.
MATCH (:TgAgent {name: $agents[0]})-[:WROTE]->(e:TgEvaluation) WHERE NOT ($caseless AND e.case IS NOT NULL) AND true /* where */
WITH collect(key_of(e)) AS keys WHERE size(keys) > 0
MATCH (:TgAgent {name: $agents[1]})-[:WROTE]->(e:TgEvaluation) WHERE key_of(e) IN keys AND true /* where */
RETURN e.id AS id LIMIT 1
