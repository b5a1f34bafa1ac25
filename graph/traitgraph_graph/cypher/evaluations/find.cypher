// By the start of an id, else by the id that the message had in its file.
WITH COLLECT { MATCH (e:TgEvaluation) WHERE e.id STARTS WITH $id RETURN e.id ORDER BY e.id LIMIT 6 } AS ids
CALL (ids) {
  UNWIND ids AS id
  RETURN id
  UNION
  WITH ids WHERE size(ids) = 0
  MATCH (e:TgEvaluation {source_id: $id})
  RETURN e.id AS id LIMIT 6
}
RETURN id
