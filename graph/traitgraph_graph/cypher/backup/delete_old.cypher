// Delete some of the store that a finished restore has replaced.
MATCH (n:TgReplaced)
WITH n LIMIT $limit
DETACH DELETE n
RETURN count(*) AS changed
