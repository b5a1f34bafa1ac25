// The chains behind some turns, with how many messages and turns hold on to each.
MATCH (tip:TgTurn) WHERE tip.id IN $ids
MATCH (tip)-[:COMES_AFTER*0..]->(t:TgTurn)
WITH DISTINCT t
RETURN t.id AS id, head([(t)-[:COMES_AFTER]->(before) | before.id]) AS before, COUNT { (t)<--() } AS holders
