// Scores with who wrote the message. Where one was corrected, the history says what the judge had answered.
// Wanted are the messages in `$ids` and, if there are `$others`, those whose digest is not in `$plain`.
CALL () {
  UNWIND $ids AS id MATCH (e:TgEvaluation {id: id}) RETURN e
  UNION
  UNWIND CASE WHEN $others THEN [1] END AS once
  MATCH (e:TgEvaluation) WHERE NOT coalesce(e.tg_fingerprints IN $plain, false) RETURN e
}
WITH e WHERE true /* where */
RETURN e.id AS id, coalesce(e.tg_fingerprints IN $plain, false) AS plain,
  head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent, cell_of(e) AS cell, e.sample_part AS part,
  coalesce(cluster_of(e), e.id) AS cluster, [key IN $keys | e[key]] AS values,
  CASE WHEN any(key IN $fingerprints WHERE e[key] STARTS WITH $correction)
    THEN [(e)<-[p:PROMOTED]-(r:TgRun) | p {.*, run: r.id}] END AS promotions
