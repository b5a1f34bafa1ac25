// Written last, so that a restore whose tidying was cut short is tidied again.
MATCH (r:TgRestore)
DELETE r
