// Give calls their tool and arguments, and results whether they failed.
UNWIND $rows AS row
MATCH (t:TgTurn {id: row.id})
SET t += row.properties
