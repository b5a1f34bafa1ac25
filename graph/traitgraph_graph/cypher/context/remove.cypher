// Turns that were found to be unneeded, and system prompts and tool sets that nothing points at.
CALL () {
  MATCH (t:TgTurn) WHERE t.id IN $turns
  DETACH DELETE t
}
MATCH (s:TgSystemPrompt|TgToolSet) WHERE s.id IN $systems AND NOT EXISTS { (s)<--() }
DELETE s
