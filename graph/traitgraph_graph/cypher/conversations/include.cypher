// Link conversations to their turns, calls to their results, and messages to the turn at which they went wrong.
CALL () {
  UNWIND $conversations AS conversation
  MATCH (c:TgConversation {key: conversation.key})
  UNWIND range(0, size(conversation.turns) - 1) AS at
  MATCH (t:TgTurn {id: conversation.turns[at]})
  CREATE (c)-[:INCLUDES {position: conversation.positions[at]}]->(t)
}
CALL () {
  UNWIND $returned AS pair
  MATCH (call:TgTurn {id: pair[0]}), (result:TgTurn {id: pair[1]})
  MERGE (call)-[:RETURNED]->(result)
}
UNWIND $locations AS location
MATCH (e:TgEvaluation {id: location.id}), (t:TgTurn {id: location.turn})
CREATE (e)-[located:WENT_WRONG_AT]->(t)
SET located = location.properties
