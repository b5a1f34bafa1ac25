// Tell the runs at work that some messages are gone.
MATCH (l:TgLease) WHERE l.until > datetime.realtime()
SET l.deleted = l.deleted + $ids
