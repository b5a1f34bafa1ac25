// End some leases.
MATCH (l:TgLease) WHERE l.token IN $tokens
DELETE l
