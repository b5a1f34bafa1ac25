// The same as `population` has, of the messages that one sample drew.
MATCH (:TgRun {id: $id})-[:DREW]->(e:TgEvaluation)
RETURN e.id AS id, head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent, cell_of(e) AS cell
