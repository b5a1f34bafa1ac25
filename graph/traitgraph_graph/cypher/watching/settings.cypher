// With what all watches have spent today, in UTC.
MATCH (s:TgStore)
RETURN s.watch_settings AS settings, reduce(spent = 0.0, cost IN COLLECT {
  MATCH (r:TgRun {command: 'watch'})
  WHERE coalesce(r.ended_at, r.changed_at, r.started_at) >= datetime.truncate('day', datetime({timezone: 'UTC'}))
  RETURN coalesce(r.cost_usd, 0.0)
} | spent + cost) AS spent_today
