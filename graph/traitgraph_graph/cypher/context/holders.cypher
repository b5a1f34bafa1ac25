// The chains behind some turns, with how many messages, turns and conversations hold on to each.
MATCH (tip:TgTurn) WHERE tip.id IN $ids
MATCH (tip)-[:COMES_AFTER*0..]->(t:TgTurn)
WITH DISTINCT t
RETURN t.id AS id, head([(t)-[:COMES_AFTER]->(before) | before.id]) AS before,
  COUNT { (t)<-[:!RETURNED&!WENT_WRONG_AT&!ON]-() } AS holders
