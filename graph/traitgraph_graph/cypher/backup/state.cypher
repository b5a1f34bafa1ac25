// A TgRestore node exists while a restore is at work, and after one was killed.
MATCH (r:TgRestore)
RETURN r.state AS state
