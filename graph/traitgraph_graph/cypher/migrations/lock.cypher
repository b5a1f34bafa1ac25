// Blocks until no other client is migrating.
MERGE (l:TgLock {name: 'migrations'})
SET l._lock = true REMOVE l._lock
