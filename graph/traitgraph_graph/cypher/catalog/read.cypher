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
  COLLECT { MATCH (d:TgDimension) RETURN [d.name, d.rubric] } AS dimensions,
  COLLECT {
    // A run that only checked by code or imported has a judge too, but has asked it nothing.
    MATCH (r:TgRun) WHERE r.command IN ['ingest', 'rescore', 'watch'] AND r.judge <> 'code'
      AND any(each IN r.fingerprints WHERE each STARTS WITH r.judge + '.')
    WITH r.identity AS identity, r.host AS host, r.undone_by IS NULL AS stands,
      EXISTS { (r)-[p:PROMOTED]->() WHERE any(each IN p.fingerprints WHERE each STARTS WITH r.judge + '.') } AS scored,
      max(coalesce(r.changed_at, r.started_at)) AS at
    RETURN {identity: identity, host: host, scored: scored} ORDER BY scored DESC, stands DESC, at DESC
  } AS judges
