// A condition on `e`: its text or prompt matches each pattern, or the search is for its id or its conversation's.
any(text IN [toLower(normalize(e.content + '\n' + coalesce(e.prompt, ''), NFKD))]
  WHERE all(pattern IN $words.patterns WHERE text =~ pattern))
OR $words.whole IN [e.source_id, e.conversation] OR (size($words.whole) >= 4 AND e.id STARTS WITH $words.whole)
