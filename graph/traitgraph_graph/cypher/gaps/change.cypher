// A gap's texts after a redaction.
UNWIND $rows AS row
MATCH (g:TgGap {id: row.id})
SET g += row.properties
