// Move a restore that is still loading to a state, and return the state that it is then in.
// The first SET locks the node, so a page that a killed restore had already sent cannot land after its removal.
MATCH (r:TgRestore)
SET r._lock = true REMOVE r._lock
SET r.state = CASE r.state WHEN 'loading' THEN $state ELSE r.state END
RETURN r.state AS state
