// The texts of some system prompts and tool sets.
MATCH (s:TgSystemPrompt|TgToolSet) WHERE s.id IN $ids
RETURN s.id AS id, coalesce(s.text, s.definitions) AS text
