// The next calls and results that say nothing of themselves but their text.
MATCH (t:TgTurn) WHERE t.id > $after AND t.kind STARTS WITH 'tool' AND t.arguments IS NULL AND t.failed IS NULL
RETURN t.id AS id, t.kind AS kind, CASE t.kind WHEN 'tool_call' THEN t.text ELSE left(t.text, 1000) END AS text
ORDER BY t.id LIMIT $limit
