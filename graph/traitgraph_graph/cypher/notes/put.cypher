// A note that is there already keeps its modes. It is on its turn, or on its message where the store has no such turn.
UNWIND $notes AS note
MATCH (e:TgEvaluation {id: note.message})
MERGE (n:TgNote {id: note.id}) ON CREATE SET n:Note
SET n += note.properties
MERGE (n)-[:ABOUT]->(e)
WITH n, e, note
OPTIONAL MATCH (t:TgTurn {id: note.turn})
WITH n, coalesce(t, e) AS place
FOREACH (old IN [(n)-[old:ON]->(other) WHERE other <> place | old] | DELETE old)
MERGE (n)-[:ON]->(place)
