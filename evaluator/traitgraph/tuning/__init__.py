"""`tune`: search for a wording that agrees better with people's labels, and test it on labels that it never saw."""
