// Whether any score that a run set took the place of another.
MATCH (r:TgRun {id: $id})
RETURN EXISTS {
  MATCH (r)-[p:PROMOTED]->(e)<-[earlier:PROMOTED]-(other)
  WHERE other <> r AND earlier.seq < p.seq AND NOT coalesce(earlier.undone, false)
    AND NOT coalesce(earlier.restores, false) AND any(trait IN p.traits WHERE trait IN earlier.traits)
} AS found
