// The start of every message's text, to find the labelled messages whose ids are of no use.
MATCH (e:TgEvaluation)
RETURN e.id AS id, left(e.content, $length) AS start
