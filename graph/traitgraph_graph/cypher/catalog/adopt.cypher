// Make a wording the one in force, and write its taxonomy. Retired indicators stay: old detections point at them.
MERGE (r:TgRubric {name: $name}) ON CREATE SET r:Rubric
SET r.version = $version, r.origin = $origin, r.used_at = datetime.realtime(),
  r.builtin_version = coalesce(r.builtin_version, $builtin_version)
WITH r
CALL (r) {
  MATCH (t:TgTrait {rubric: r.name})
  SET t.active = t.name IN [trait IN $traits | trait.name]
}
CALL (r) {
  UNWIND $dimensions AS dimension
  MERGE (d:TgDimension {name: dimension.name}) ON CREATE SET d:Dimension
  SET d += dimension, d.rubric = r.name
}
UNWIND $traits AS trait
MATCH (d:TgDimension {name: trait.dimension})
MERGE (t:TgTrait {name: trait.name}) ON CREATE SET t:Trait
SET t += trait.properties, t.was = coalesce(trait.was, t.was), t.rubric = r.name, t.active = true
MERGE (t)-[:IN]->(d)
WITH t, d, trait
CALL (t, d) {
  MATCH (t)-[old:IN]->(other:TgDimension) WHERE other <> d
  DELETE old
}
CALL (t, trait) {
  MATCH (i:TgIndicator)-[:INDICATES]->(t)
  SET i.active = i.id IN [indicator IN trait.indicators | indicator.id]
}
UNWIND trait.indicators AS indicator
MERGE (i:TgIndicator {trait: t.name, id: indicator.id}) ON CREATE SET i:Indicator
SET i.description = indicator.description, i.active = true
MERGE (i)-[:INDICATES]->(t)
