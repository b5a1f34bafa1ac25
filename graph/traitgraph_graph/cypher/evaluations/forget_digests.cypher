// After fingerprints were edited by hand. Without its digest, a message is counted the slow way until its next score.
MATCH (e:TgEvaluation) WHERE e.tg_fingerprints IS NOT NULL
CALL (e) { REMOVE e.tg_fingerprints } IN TRANSACTIONS
