// The run stays, since later samples take their seeds from how many came before. So do the labels.
MATCH (r:TgRun {id: $id, command: 'sample'})
SET r.removed = true, r.shares = null
FOREACH (drew IN [(r)-[drew:DREW]->() | drew] | DELETE drew)
