// Every stored occurrence of some messages, with what tells one from another.
CALL () {
  MATCH (e:TgEvaluation) WHERE e.id IN $ids RETURN e
  UNION ALL
  MATCH (e:TgEvaluation) WHERE e.repeats IN $ids RETURN e
}
WITH e, [key IN keys(e) WHERE key STARTS WITH 'meta_' OR key IN $keys] AS keys
RETURN e.id AS id, keys, [key IN keys | e[key]] AS values, e.created_at.epochSeconds AS time,
  [(e)<-[:FOLLOWS]-(next) | next.id] AS followers,
  CASE WHEN e.conversation IS NOT NULL THEN coalesce(
    head(COLLECT { MATCH (e)<-[:FOLLOWS]-(next) RETURN next.prompt LIMIT 1 }),
    head(COLLECT {
      MATCH path = (e)-[:ENDS_WITH]->()-[:COMES_AFTER*0..20]->(t {kind: 'user'})
      RETURN t.text ORDER BY length(path) LIMIT 1
    })
  ) END AS next_words
