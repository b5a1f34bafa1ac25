// The models first used, and the phrase list that the stored signals follow.
MATCH (s:TgStore)
SET s += $values
