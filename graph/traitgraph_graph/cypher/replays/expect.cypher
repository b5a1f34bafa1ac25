// The turns that a name stands for from now on. Its other turns are kept, in case their points are chosen again.
CALL () { MATCH (r:TgReplay {name: $name}) REMOVE r.picked_as }
UNWIND $rows AS row
MATCH (e:TgEvaluation {id: row.message})
MERGE (r:TgReplay {id: row.id}) ON CREATE SET r:Replay
SET r += row.properties, r.name = $name, r.picked_at = datetime.statement()
MERGE (r)-[:REPLAYS]->(e)
