MATCH (a:TgAlarm) WHERE $source IS NULL OR a.source = $source
RETURN properties(a) AS alarm ORDER BY a.raised_at, a.id
