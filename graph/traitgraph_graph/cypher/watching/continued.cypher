// For the first message of each conversation in a pass: the stored message that it goes on from, if any.
// That is the one it follows already; else the end of its session; else an end whose words its history repeats.
UNWIND $heads AS head
OPTIONAL MATCH (own:TgEvaluation {id: head.id})
CALL (head, own) {
  MATCH (own)-[:FOLLOWS]->(e:TgEvaluation) RETURN e, 0 AS rank
  UNION
  MATCH (c:TgConversation {id: head.conversation})-[:ENDS_IN]->(e) WHERE own IS NULL RETURN e, 1 AS rank
  UNION
  MATCH (:TgTurn {id: head.reply})<-[:INCLUDES]-(:TgConversation)-[:ENDS_IN]->(e)
  WHERE own IS NULL AND e.content = head.text RETURN e, 2 AS rank
  UNION
  // A history may leave the tools out. Conversations that differ only in those may be different people's.
  MATCH (opening:TgTurn {id: head.opening}) WHERE own IS NULL AND COUNT { (opening)<-[:INCLUDES]-() } <= 1000
  MATCH (opening)<-[:INCLUDES]-(:TgConversation)-[:ENDS_IN]->(alike)
  WHERE alike.content = head.text AND alike.ctx_history = head.said_before
  WITH collect(alike) AS found WHERE size(found) = 1
  RETURN found[0] AS e, 3 AS rank
}
WITH head, e, rank
WHERE rank = 0 OR ((e.watch = $watch OR e.source = head.source) AND e.created_at <= head.at AND e.meta_subagent IS NULL)
WITH head, e ORDER BY rank, e.created_at DESC
RETURN head.id AS id, collect([e.id, e.conversation])[..50] AS candidates
