// Take a lease, or change what it claims.
MERGE (l:TgLease {token: $token}) ON CREATE SET l.deleted = []
SET l += $properties, l.until = datetime.realtime() + duration({seconds: $seconds})
