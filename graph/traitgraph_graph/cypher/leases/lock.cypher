// Whoever claims work holds this lock, so that two claims are never weighed at once.
MATCH (s:TgStore)
SET s.claiming = true
REMOVE s.claiming
