// The rubric that was used last is the default, where nothing else decides.
MATCH (r:TgRubric {name: $name})
SET r.used_at = datetime.realtime()
