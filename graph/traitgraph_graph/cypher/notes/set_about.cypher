// Kept, so that a later run which leaves it out does not read everything again.
MATCH (s:TgStore)
SET s.about = $about
