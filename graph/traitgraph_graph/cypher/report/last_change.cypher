// Whether a run replaced scores with those of another wording or judge: the fingerprints then and now.
MATCH (:TgRun {id: $run})-[p:PROMOTED]->(e:TgEvaluation)
UNWIND range(0, size(p.traits) - 1) AS at
WITH p.traits[at] AS trait, p.fingerprints[at] AS after, head(COLLECT {
  MATCH (:TgRun)-[old:PROMOTED]->(e) WHERE old.seq < p.seq AND p.traits[at] IN old.traits
  RETURN head([i IN range(0, size(old.traits) - 1) WHERE old.traits[i] = p.traits[at] | old.fingerprints[i]])
  ORDER BY old.seq DESC
}) AS before
WHERE before <> after
RETURN trait, before, after, count(*) AS scores ORDER BY scores DESC, trait
