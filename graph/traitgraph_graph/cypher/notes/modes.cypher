// Every failure mode, those that were dismissed too.
MATCH (m:TgFailureMode)
RETURN m.name AS name, m.question AS question, coalesce(m.was, []) AS was, m.dismissed IS NOT NULL AS dismissed, m.run AS run
ORDER BY name
