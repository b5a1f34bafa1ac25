// The messages that have one of some replies among their turns, whether or not they are known to follow it.
MATCH (t:TgTurn) WHERE t.text IN $texts AND t.kind <> 'user'
MATCH (t)<-[:COMES_AFTER*0..]-(:TgTurn)<-[:COMES_AFTER|ENDS_WITH]-(e:TgEvaluation)
RETURN DISTINCT e.id AS id
