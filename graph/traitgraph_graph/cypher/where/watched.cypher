// A condition on `e`: it came from this watched source, and is in this segment if one is named.
e.watch = $watched.source AND ($watched.segment IS NULL OR $watched.segment = left(coalesce(toString(
  CASE WHEN $watched.split = 'agent' THEN head([(writer:TgAgent)-[:WROTE]->(e) | writer.name]) ELSE e[$watched.split] END
), '(none)'), 100))
