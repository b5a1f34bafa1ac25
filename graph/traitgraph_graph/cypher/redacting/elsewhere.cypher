// Where a text stands as a name or a wording, which scores and filters depend on, and which a redaction so leaves.
UNWIND $texts AS text
CALL (text) {
  MATCH (a:TgAgent) WHERE a.name CONTAINS text RETURN "an agent's name" AS place
  UNION
  MATCH (j:TgJudgment) WHERE j.rater CONTAINS text RETURN "a rater's name" AS place
  UNION
  MATCH (v:TgRubricVersion) WHERE v.files CONTAINS text RETURN 'a rubric' AS place
  UNION
  MATCH (m:TgFailureMode) WHERE m.name CONTAINS text RETURN "a failure mode's name" AS place
  UNION
  MATCH (r:TgRun) WHERE r.filters CONTAINS text RETURN "a sample's filter" AS place
  UNION
  MATCH (w:TgWatch) WHERE w.source CONTAINS text OR w.state CONTAINS ('"' + text) RETURN "a watch's source or segment" AS place
}
RETURN DISTINCT place
