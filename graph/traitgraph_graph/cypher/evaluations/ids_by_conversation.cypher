// In the order in which each call can read the cached prompt of the one before.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN e.id AS id ORDER BY e.conversation, coalesce(e.turns_before, 0), e.id
