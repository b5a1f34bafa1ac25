// One scan that groups by fingerprints: enough to know all that is stale.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN [key IN $keys | e[key]] AS fingerprints, count(*) AS messages
