// Mark these messages' conversations to be built again, and let go of their turns, whose text may be about to go.
// It returns the turns that only those conversations may have held.
CALL () {
  MATCH (e:TgEvaluation) WHERE e.id IN $also_mark
  SET e:TgUnsettled
}
MATCH (c:TgConversation)-[:HAS]->(e:TgEvaluation) WHERE e.id IN $ids
WITH DISTINCT c
CALL (c) {
  MATCH (c)-[:HAS]->(e)
  SET e:TgUnsettled
  WITH e
  MATCH (e)-[located:WENT_WRONG_AT]->()
  DELETE located
}
MATCH (c)-[link:INCLUDES|CALLED|ENDS_IN]->(held)
DELETE link
WITH DISTINCT held WHERE held:TgTurn AND NOT EXISTS { (held)<-[:COMES_AFTER|ENDS_WITH]-() }
RETURN held.id AS id
