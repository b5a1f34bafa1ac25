// Paged by key and not by SKIP, so that the last page is as quick as the first.
MATCH (e:TgEvaluation) WHERE e.id > $after AND true /* where */
WITH e.id AS id ORDER BY id LIMIT $limit
RETURN collect(id) AS ids
