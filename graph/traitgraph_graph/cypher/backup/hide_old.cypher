// Take some of the present store out of sight, and of the constraints' reach, in a way that can be undone.
MATCH (n) WHERE NOT n:TgLock|TgRestore|TgReplaced AND any(label IN labels(n) WHERE label =~ $own_label)
WITH n, labels(n) AS labels LIMIT $limit
REMOVE n:$(labels)
SET n:TgReplaced, n.tg_replaced_labels = labels
RETURN count(*) AS changed
