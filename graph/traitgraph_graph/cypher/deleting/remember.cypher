// A deleted reply is remembered for as long as a message is left that lacks it. So are those that it lacked itself.
UNWIND $replies AS reply
MATCH (e:TgEvaluation {id: reply.id}), (keeper:TgEvaluation {id: reply.keeper})
MERGE (d:TgDeletedReply {id: reply.id})
SET d.turns = reply.turns + [each IN coalesce(d.turns, []) WHERE NOT each IN reply.turns]
FOREACH (each IN [d] + [(e)-[:LACKS]->(earlier) | earlier] | MERGE (keeper)-[:LACKS]->(each))
