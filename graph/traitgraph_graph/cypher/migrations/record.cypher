// Written last, so that a migration that was cut short is run again.
MERGE (m:TgMigration {number: $number})
SET m.name = $name, m.checksum = $checksum, m.applied_at = datetime()
