// A page of messages with their numbers, in one row: the driver takes far longer over many short rows.
// `$on_scale` has the digests of fingerprints that need no looking at.
MATCH (e:TgEvaluation) WHERE e.id > $after AND true /* where */
WITH e ORDER BY e.id LIMIT $limit
RETURN collect([
  e.id, head([(a:TgAgent)-[:WROTE]->(e) | a.name]), e[$verdict], e.created_at.epochMillis,
  cluster_of(e), e.sample_part,
  CASE WHEN e.tg_fingerprints IN $on_scale THEN [key IN $keys | e[key]]
    ELSE [m IN $measures | score_on_scale(e, m)] END
]) AS messages
