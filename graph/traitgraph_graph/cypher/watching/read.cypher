// Every watch, or one.
MATCH (w:TgWatch) WHERE $source IS NULL OR w.source = $source
RETURN w.source AS source, w.passes AS passes, CASE WHEN $source IS NOT NULL THEN w.cursor END AS cursor, w.state AS state,
  w.written_until AS written_until, w.settings AS settings
ORDER BY source
