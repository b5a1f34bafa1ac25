// Keep a lease alive, and take the news of deleted messages. The first SET locks the node before the list is read.
MATCH (l:TgLease {token: $token})
SET l.until = datetime.realtime() + duration({seconds: $seconds}), l.unanswered = $unanswered
WITH l, l.deleted AS deleted
SET l.deleted = []
RETURN deleted
