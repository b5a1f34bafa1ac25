// A reply has arrived for each of these.
MATCH (g:TgGap) WHERE g.id IN $ids
SET g = {id: g.id} REMOVE g:Gap:TgUncounted
