// The server's own list of names, which needs no scan. It keeps those of messages that have since been deleted.
CALL db.propertyKeys() YIELD propertyKey AS key
WITH key WHERE key STARTS WITH $prefix
RETURN key ORDER BY key
