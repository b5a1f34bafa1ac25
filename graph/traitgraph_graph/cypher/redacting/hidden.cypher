// The texts that were redacted by hand, each known only by its hashes.
MATCH (r:TgRedaction)
RETURN r.number AS number, r.length AS length, r.checksum AS checksum, r.hash AS hash ORDER BY number
