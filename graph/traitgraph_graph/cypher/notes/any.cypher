// Whether `discover` has been at work here.
RETURN EXISTS { (:TgNote) } OR EXISTS { (:TgFailureMode) } AS found
