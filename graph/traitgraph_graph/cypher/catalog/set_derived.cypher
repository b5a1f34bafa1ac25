// Which formula a rubric's stored derived values follow; null while they are being recomputed.
UNWIND $rubrics AS rubric
MATCH (r:TgRubric {name: rubric.name})
SET r.derived = rubric.derived
