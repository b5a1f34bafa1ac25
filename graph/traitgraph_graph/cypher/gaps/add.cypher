// A gap that was filled keeps its id alone, so that reading its old file again does not open it anew.
UNWIND $rows AS row
MERGE (g:TgGap {id: row.id})
ON CREATE SET g:Gap, g += row.properties, g.created_at = datetime(row.created_at)
