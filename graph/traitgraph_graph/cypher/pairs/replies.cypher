// Two agents' scores, with those of one pair next to each other, so that the client holds one pair at a time.
UNWIND $agents AS name
MATCH (:TgAgent {name: name})-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
RETURN e.id AS id, name AS agent, toString(e[$key]) AS key, toString(e[$cluster]) AS cluster,
  left(e.prompt, 200) AS prompt, [each IN $keys | e[each]] AS values
ORDER BY key, id
