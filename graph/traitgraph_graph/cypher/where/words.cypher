// A condition on `e`: its text or prompt holds each phrase, or the search is for its id or its conversation's.
// A pattern is slow, so it is tried only on a text that has all of the phrase's pieces, or an accent or the like.
// Joined by OR, the planner would multiply the terms out, and search each text twice.
CASE WHEN $words.whole IN [e.source_id, e.conversation] OR (size($words.whole) >= 4 AND e.id STARTS WITH $words.whole)
THEN true ELSE any(text IN [toLower(e.content + '\n' + coalesce(e.prompt, ''))] WHERE all(phrase IN $words.phrases WHERE CASE
  WHEN text CONTAINS phrase.folded THEN true
  WHEN all(piece IN phrase.pieces WHERE text CONTAINS piece) OR text IS NOT NFKD NORMALIZED OR text IS NOT NFC NORMALIZED
    THEN toLower(normalize(text, NFKD)) =~ phrase.pattern
  ELSE false END)) END
