// A message's agent or column, whichever `--by` names.
CASE WHEN $split = 'agent' THEN head([(writer:TgAgent)-[:WROTE]->(#2) | writer.name])
  WHEN $split IS NOT NULL THEN #2[$split] END
