// Give each conversation its node and its messages. Taking off a mark locks the message until all is built.
// A node stays for as long as its first message does, so that edges which users have added to it stay too.
UNWIND $conversations AS conversation
MATCH (first:TgEvaluation {id: conversation.first})
MERGE (c:TgConversation {key: first.id}) ON CREATE SET c:Conversation
WITH c, first, conversation
CALL (c, conversation) {
  OPTIONAL MATCH (c)-[had:HAS]->()
  DELETE had
  WITH DISTINCT c, conversation
  UNWIND conversation.ids AS id
  MATCH (e:TgEvaluation {id: id})
  REMOVE e:TgUnsettled
  WITH c, e, [(other:TgConversation)-[has:HAS]->(e) | has] AS earlier
  FOREACH (has IN earlier | DELETE has)
  CREATE (c)-[:HAS]->(e)
  FOREACH (once IN CASE WHEN e.followed IS NULL THEN [1] END | CREATE (c)-[:ENDS_IN]->(e))
  RETURN min(e.case) AS any_case, collect(CASE WHEN e.followed IS NULL AND e.has_context THEN e.id END) AS ends
}
SET c.id = coalesce(first.conversation, first.id), c.case = coalesce(first.case, any_case)
RETURN c.key AS key, ends
