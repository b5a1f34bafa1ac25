// The open gaps. They have a message's properties, so a user's condition on those selects gaps too.
MATCH (e:TgGap) WHERE e.key IS NOT NULL AND ($of IS NULL OR e.agent = $of) AND true /* where */
RETURN properties(e) AS gap ORDER BY e.id
