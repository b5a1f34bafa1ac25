// Some system prompts' texts.
MATCH (s:TgSystemPrompt) WHERE s.id IN $ids
RETURN s.id AS id, s.text AS text
