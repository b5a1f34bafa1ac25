// Bring back some of the store that a failed restore had hidden.
MATCH (n:TgReplaced)
WITH n, n.tg_replaced_labels AS labels LIMIT $limit
SET n:$(labels)
REMOVE n:TgReplaced, n.tg_replaced_labels
RETURN count(*) AS changed
