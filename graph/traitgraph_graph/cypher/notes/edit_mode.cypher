// Rename, reword, dismiss or restore a mode.
MATCH (m:TgFailureMode {name: $name})
SET m += $properties
