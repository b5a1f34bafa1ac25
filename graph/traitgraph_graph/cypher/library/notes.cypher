// What `discover` and people have noted, one note to a row.
// $mode = null  only this failure mode's
// $top = 50  how many notes
// No rows: no selected conversation has such a note. Run `traitgraph discover`.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH DISTINCT coalesce(head([(c:TgConversation)-[:HAS]->(e) | c]), e) AS whole
MATCH (whole)-[:HAS*0..1]->(about:TgEvaluation)<-[:ABOUT]-(n:TgNote)
WHERE n.text IS NOT NULL AND ($mode IS NULL OR EXISTS { (n)-[:SHOWS]->(:TgFailureMode {name: $mode}) })
RETURN about.id AS id, n.position AS turn, n.changed_outcome AS changed_outcome, n.by AS by, n.text AS note
ORDER BY coalesce(changed_outcome, false) DESC, id, n.rank, note LIMIT $top
