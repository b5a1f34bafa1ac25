// End a lease. Its run keeps the count of calls that were never answered.
MATCH (l:TgLease {token: $token})
OPTIONAL MATCH (r:TgRun {id: l.run})
SET r.possibly_billed = coalesce(r.possibly_billed, 0) + $unanswered
DELETE l
