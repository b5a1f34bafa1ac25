// Take the marks off some of what a finished restore has loaded.
MATCH (n:TgRestored)
WITH n LIMIT $limit
REMOVE n:TgRestored, n.tg_restored_id
RETURN count(*) AS changed
