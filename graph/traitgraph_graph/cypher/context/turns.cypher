// The whole chains behind some turns, each turn once.
MATCH (tip:TgTurn) WHERE tip.id IN $ids
MATCH (tip)-[:COMES_AFTER*0..]->(t:TgTurn)
WITH DISTINCT t
RETURN t.id AS id, head([(t)-[:COMES_AFTER]->(before) | before.id]) AS before, t.kind AS kind, t.text AS text,
  t.tool AS tool, t.turns_since_call AS turns_since_call
