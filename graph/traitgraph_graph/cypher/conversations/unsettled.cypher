// The messages of some conversations that are to be built. A conversation is all that FOLLOWS joins.
MATCH (marked:TgUnsettled) WHERE marked:TgEvaluation
WITH marked LIMIT $limit
CALL (marked) {
  MATCH (marked)-[:FOLLOWS*0..]->(earlier)
  WITH DISTINCT earlier
  RETURN earlier AS first ORDER BY EXISTS { (earlier)-[:FOLLOWS]->() }, earlier.id LIMIT 1
}
WITH DISTINCT first
CALL (first) {
  MATCH (first)-[:FOLLOWS*0..]-(e)
  WITH DISTINCT e
  RETURN collect(e.id) AS ids, sum(CASE WHEN e.followed IS NULL THEN e.turns_before END) AS turns
}
RETURN first.id AS first, ids, turns ORDER BY first
