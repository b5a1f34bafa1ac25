// By the start of an id, or by the id that the message had in its file. Both count, so that a doubt is an error.
// As in git, a start has four characters or more: a row numbered 12 is not to be taken for a hash.
WITH COLLECT {
  MATCH (e:TgEvaluation) WHERE e.id STARTS WITH $id AND (size($id) >= 4 OR e.id = $id) RETURN e.id ORDER BY e.id LIMIT 6
} AS ids
CALL (ids) {
  UNWIND ids AS id
  RETURN id
  UNION
  WITH ids WHERE NOT $id IN ids
  MATCH (e:TgEvaluation {source_id: $id})
  RETURN e.id AS id LIMIT 6
}
RETURN id
