// What people wrote on turns while reading or, with `$id`, one such note.
MATCH (:TgRun {command: 'note'})-[:MADE]->(j:TgJudgment)-[:OF]->(e:TgEvaluation) WHERE $id IS NULL OR j.id = $id
RETURN j.id AS judgment, e.id AS message, j.rater AS by, j.note AS text, j.turn AS position,
  j.created_at.epochMillis AS written_at
