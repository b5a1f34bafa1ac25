// Delete some of what a failed restore had loaded.
MATCH (n:TgRestored)
WITH n LIMIT $limit
DETACH DELETE n
RETURN count(*) AS changed
