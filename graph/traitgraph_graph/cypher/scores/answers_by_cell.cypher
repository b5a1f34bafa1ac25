// Each cell's answers, counted, on the messages whose digest is in `$plain`: those with no correction and no other
// scale. A grade is only summed, and `answer` is then true. It is false for not applicable, and null for no answer.
// Counting one cell and one trait at a time takes half as long as grouping by all three.
MATCH (e:TgEvaluation) WHERE e.tg_fingerprints IN $plain AND true /* where */
OPTIONAL MATCH (a:TgAgent)-[:WROTE]->(e)
WITH a, cell_of(e) AS cell, e.sample_part AS part, collect(e) AS written
UNWIND $traits AS trait
WITH a, cell, part, written, trait.name AS name, trait.keys[0] AS key, trait.fp AS fp, trait.graded AS graded
CALL (written, key, fp, graded) {
  UNWIND written AS e
  WITH e, e[key] AS score
  RETURN CASE WHEN score IS NULL THEN CASE WHEN e[fp] IS NOT NULL THEN false END WHEN graded THEN true ELSE score END
    AS answer, count(*) AS messages, sum(CASE WHEN graded THEN score END) AS total
}
RETURN a.name AS agent, cell, part, name AS trait, answer, messages, total
