// Part messages from those that they followed while their conversation was merged with another.
UNWIND $links AS link
MATCH (e:TgEvaluation {id: link[0]})-[follows:FOLLOWS]->(before) WHERE link[1] IS NULL OR before.id <> link[1]
DELETE follows
SET e:TgUnsettled, before:TgUnsettled
