// Whether `discover` has been at work here, or someone has written a note on a turn.
RETURN EXISTS { (:TgNote) } OR EXISTS { (:TgFailureMode) } AS found
