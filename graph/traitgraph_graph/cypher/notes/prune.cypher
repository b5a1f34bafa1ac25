// Notes whose source has gone, and modes that are left with none and that nobody has touched.
CALL () {
  MATCH (n:TgNote) WHERE NOT n.id IN $ids
  DETACH DELETE n
}
MATCH (m:TgFailureMode) WHERE m.dismissed IS NULL AND m.was IS NULL AND NOT EXISTS { (m)<-[:SHOWS]-() }
DELETE m
