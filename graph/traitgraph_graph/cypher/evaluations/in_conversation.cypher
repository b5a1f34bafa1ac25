// The last message of the conversation with this name.
MATCH (e:TgEvaluation {conversation: $name})
RETURN e.id AS id ORDER BY coalesce(e.followed, false), e.turns_before DESC, id LIMIT 1
