// Equal system prompts are one node, and so are equal lists of tool definitions.
FOREACH (system IN $systems |
  MERGE (s:TgSystemPrompt {id: system.id}) ON CREATE SET s:SystemPrompt, s.text = system.text)
FOREACH (tools IN $tool_sets |
  MERGE (s:TgToolSet {id: tools.id}) ON CREATE SET s:ToolSet, s.definitions = tools.text)
