// With the last of its conversation gone, a file can be ingested afresh.
MATCH (d:TgDeletedReply) WHERE NOT EXISTS { (d)<-[:LACKS]-() }
DELETE d
