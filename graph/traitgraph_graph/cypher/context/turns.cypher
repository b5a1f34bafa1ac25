// The whole chains behind some turns, each turn once. They travel many to a row: the driver takes far longer over short rows.
MATCH (tip:TgTurn) WHERE tip.id IN $ids
MATCH (tip)-[:COMES_AFTER*0..]->(t:TgTurn)
WITH DISTINCT t
WITH collect(t) AS turns
UNWIND range(0, size(turns) - 1, 100) AS first
RETURN [t IN turns[first..first + 100] |
  [t.id, head([(t)-[:COMES_AFTER]->(before) | before.id]), t.kind, t.text, t.tool, t.turns_since_call]] AS turns
