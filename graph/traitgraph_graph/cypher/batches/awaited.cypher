// What the open batches are about to answer, by material, so that an equal message is not sent as well.
MATCH (:TgBatch)-[a:ASKS]->() WHERE a.sent_hash IS NOT NULL
RETURN a.sent_hash AS sent_hash, a.fingerprints AS fingerprints
