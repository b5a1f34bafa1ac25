// The replies that were deleted from conversations which are still stored, and the hashes of their turns.
MATCH (d:TgDeletedReply)
RETURN d.id AS id, d.turns AS turns
