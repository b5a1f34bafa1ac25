// Tell the runs at work that some messages are gone, or have lost some text.
MATCH (l:TgLease) WHERE l.until > datetime.realtime()
SET l.deleted = l.deleted + $ids
