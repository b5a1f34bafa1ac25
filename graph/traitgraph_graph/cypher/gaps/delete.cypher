// Unlike one that was filled, a deleted gap comes back with its file.
MATCH (g:TgGap) WHERE g.id IN $ids
DETACH DELETE g
