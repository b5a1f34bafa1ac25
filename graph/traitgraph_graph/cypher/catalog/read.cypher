// What the store knows beyond its messages. All of it is small.
MATCH (s:TgStore)
RETURN properties(s) AS store,
  COLLECT {
    MATCH (r:TgRubric)
    MATCH (v:TgRubricVersion {id: r.version})
    OPTIONAL MATCH (b:TgRubricVersion {id: r.builtin_version})
    RETURN r {.name, .origin, .derived, files: v.files, builtin_files: b.files} ORDER BY r.used_at DESC
  } AS rubrics,
  COLLECT { MATCH (t:TgTrait) RETURN [t.name, t.rubric] } AS traits,
  COLLECT { MATCH (d:TgDimension) RETURN [d.name, d.rubric] } AS dimensions
