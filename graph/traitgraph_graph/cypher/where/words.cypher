// A condition on `e`: its text or prompt holds each phrase, in any letter case, or the search is for its id.
any(text IN [toLower(e.content + '\n' + coalesce(e.prompt, ''))] WHERE all(each IN $words.phrases WHERE text CONTAINS each))
OR e.source_id = $words.whole OR (size($words.whole) >= 4 AND e.id STARTS WITH $words.whole)
