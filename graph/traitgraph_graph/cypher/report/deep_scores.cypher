// The fingerprints of the current scores that the deep tier gave. A judge may have a deep model and never use it.
MATCH (j:TgJudgment {tier: 'deep'})-[:OF]->(e:TgEvaluation) WHERE true /* where */
MATCH (r:TgRun)-[p:PROMOTED]->(e) WHERE p.judgment = j.id
UNWIND [at IN range(0, size(p.traits) - 1) WHERE e['run_' + p.traits[at]] = r.id | p.fingerprints[at]] AS fingerprint
RETURN DISTINCT fingerprint
