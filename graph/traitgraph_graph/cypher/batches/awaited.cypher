// What the open batches are about to answer, by material, so that an equal message is not sent as well.
// A request's task is JSON that holds the hash of its prompt.
MATCH (:TgBatch)-[a:ASKS]->() WHERE a.sent_hash IS NOT NULL AND ($prompt_hash IS NULL OR a.task CONTAINS $prompt_hash)
RETURN a.sent_hash AS sent_hash, a.fingerprints AS fingerprints
