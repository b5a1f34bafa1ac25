UNWIND $rows AS row
MATCH (j:TgJudgment {sent_hash: row.sent_hash}) WHERE j.id = row.id
SET j += row.properties
