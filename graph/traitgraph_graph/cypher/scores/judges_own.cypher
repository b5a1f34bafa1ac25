// Scores with who wrote the message. Where one was corrected, the history says what the judge had answered.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN e.id AS id, coalesce(head([(a:TgAgent)-[:WROTE]->(e) | a.name]), '') AS agent, e.conversation AS conversation,
  [key IN $keys | e[key]] AS values,
  CASE WHEN any(key IN $fingerprints WHERE e[key] STARTS WITH $correction)
    THEN [(e)<-[p:PROMOTED]-(r:TgRun) | p {.*, run: r.id}] END AS promotions
