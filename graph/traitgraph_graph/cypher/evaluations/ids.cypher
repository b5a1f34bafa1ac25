// Paged by key and not by SKIP, so that the last page is as quick as the first.
MATCH (e:TgEvaluation) WHERE e.id > $after AND true /* where */
RETURN e.id AS id ORDER BY e.id LIMIT $limit
