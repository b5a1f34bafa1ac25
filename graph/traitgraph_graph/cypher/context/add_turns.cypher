// A turn's id covers all the turns before it, so one that is there already has the right chain behind it.
UNWIND $turns AS turn
MERGE (t:TgTurn {id: turn.id}) ON CREATE SET t:Turn, t += turn.properties
WITH collect([t, turn.before]) AS pairs
UNWIND pairs AS pair
WITH pair[0] AS t, pair[1] AS id
MATCH (before:TgTurn {id: id})
MERGE (t)-[:COMES_AFTER]->(before)
