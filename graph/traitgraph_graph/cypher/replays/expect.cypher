// Adds turns to a name. Of its earlier points, only those at which nobody was asked are dropped.
CALL () {
  MATCH (r:TgReplay {name: $name})-[:REPLAYS]->(e)
  WITH e, r.position AS position, collect(r) AS tries
  WHERE all(r IN tries WHERE r.content IS NULL AND r.cause IS NULL AND coalesce(r.tool_calls, []) = [])
  FOREACH (r IN tries | REMOVE r.picked_as)
}
UNWIND $rows AS row
MATCH (e:TgEvaluation {id: row.message})
MERGE (r:TgReplay {id: row.id}) ON CREATE SET r:Replay
SET r += row.properties, r.name = $name, r.picked_at = datetime.statement()
MERGE (r)-[:REPLAYS]->(e)
