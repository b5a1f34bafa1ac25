// There is one lease for each command at work, so they are few. The server's clock decides which have run out.
MATCH (l:TgLease)
RETURN l.token AS token, l.run AS run, l.machine AS machine, l.pid AS pid, l.until < datetime.realtime() AS expired,
  l.traits AS traits, size(l.deleted) AS unheard, coalesce(l.unanswered, 0) AS unanswered
