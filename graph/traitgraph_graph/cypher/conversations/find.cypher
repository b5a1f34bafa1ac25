// The conversations with this id or, as in git, with an id that starts with these four characters or more.
MATCH (c:TgConversation) WHERE c.id STARTS WITH $id AND (size($id) >= 4 OR c.id = $id)
RETURN c.key AS key, c.id AS id ORDER BY id, key LIMIT 20
