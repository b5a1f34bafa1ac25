// The failure modes that `discover` has found.
// They are ranked by the conversations whose outcome they changed. The counts are leads from those that were read, and no rates.
// No rows: no selected conversation has a note in a mode. Run `traitgraph discover`.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH DISTINCT coalesce(head([(c:TgConversation)-[:HAS]->(e) | c]), e) AS whole
MATCH (whole)-[:HAS*0..1]->(:TgEvaluation)<-[:ABOUT]-(n:TgNote)-[:SHOWS]->(m:TgFailureMode)
WHERE m.dismissed IS NULL AND n.text IS NOT NULL
RETURN m.name AS mode, count(DISTINCT CASE WHEN n.changed_outcome THEN whole END) AS changed_outcome,
  count(DISTINCT whole) AS conversations, m.question AS question
ORDER BY changed_outcome DESC, conversations DESC, mode
