// Which migrations this store has had.
MATCH (m:TgMigration)
RETURN m.number AS number, m.name AS name, m.checksum AS checksum
ORDER BY number DESC
