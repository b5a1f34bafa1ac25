// Conversations that have lost their messages, and tools that no conversation calls any more.
CALL () {
  MATCH (c:TgConversation) WHERE NOT EXISTS { (c)-[:HAS]->() }
  DETACH DELETE c
}
MATCH (t:TgTool) WHERE NOT EXISTS { (t)<-[:CALLED]-() }
DETACH DELETE t
