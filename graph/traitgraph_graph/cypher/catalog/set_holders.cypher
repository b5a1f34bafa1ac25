// Say which rubric holds each of some names. Null sets a name free.
CALL () {
  UNWIND keys($traits) AS name
  MATCH (t:TgTrait {name: name})
  SET t.rubric = $traits[name], t.active = t.active AND $traits[name] IS NOT NULL
}
UNWIND keys($dimensions) AS name
MATCH (d:TgDimension {name: name})
SET d.rubric = $dimensions[name]
