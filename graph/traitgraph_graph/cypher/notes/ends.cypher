// The last message of each conversation that has a selected message, and each selected lone row. Of branches, the longest.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH DISTINCT coalesce(head([(c:TgConversation)-[:HAS]->(e) | c]), e) AS whole
RETURN coalesce(whole.key, whole.id) AS key, coalesce(head(COLLECT {
  MATCH (whole)-[:ENDS_IN]->(last) RETURN last.id ORDER BY last.turns_before DESC, last.id
}), whole.id) AS id
