// Turns that were found to be unneeded, and system prompts that nothing points at.
CALL () {
  MATCH (t:TgTurn) WHERE t.id IN $turns
  DETACH DELETE t
}
MATCH (s:TgSystemPrompt) WHERE s.id IN $systems AND NOT EXISTS { (s)<--() }
DELETE s
