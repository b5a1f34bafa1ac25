// Equal system prompts are one node.
UNWIND $systems AS system
MERGE (s:TgSystemPrompt {id: system.id}) ON CREATE SET s:SystemPrompt, s.text = system.text
