// What one answer made of some notes. A mode that is there already keeps its question.
CALL () {
  UNWIND $modes AS mode
  MERGE (m:TgFailureMode {name: mode.name}) ON CREATE SET m:FailureMode, m.question = mode.question, m.run = $run
  WITH m, mode
  MATCH (n:TgNote) WHERE n.id IN mode.notes
  MERGE (n)-[:SHOWS]->(m)
}
MATCH (n:TgNote) WHERE n.id IN $ids
SET n.grouped = true
