// One mode's notes, and its names, go to another.
MATCH (old:TgFailureMode {name: $name}), (kept:TgFailureMode {name: $into})
SET kept.was = coalesce(kept.was, []) + coalesce(old.was, []) + old.name
FOREACH (n IN [(n)-[:SHOWS]->(old) | n] | MERGE (n)-[:SHOWS]->(kept))
DETACH DELETE old
