// Long texts are cut here, so that no message can make the page, or this process, large.
// A long prompt keeps both ends, since its question may be at either.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN id, e.created_at AS created_at, head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent,
  left(e.source_id, $short) AS source_id, e[$verdict] AS verdict,
  left(e.content, $length) AS content, size(e.content) AS length,
  CASE WHEN size(e.prompt) > $length
    THEN left(e.prompt, $length / 2) + '\n[… ' + (size(e.prompt) - $length) + ' characters left out …]\n'
      + right(e.prompt, $length / 2)
    ELSE e.prompt END AS prompt,
  [m IN $measures | score_on_scale(e, m)] AS values,
  [t IN $traits WHERE on_scale(e, t) | {
    trait: t.name, score: e[t.keys[0]], fingerprint: e[t.fp],
    why: head(COLLECT {
      MATCH (:TgRun)-[p:PROMOTED]->(e)<-[:OF]-(j:TgJudgment)
      WHERE j.id = p.judgment AND t.name IN p.traits
        AND NOT coalesce(p.undone, false) AND NOT coalesce(p.restores, false)
      RETURN left(j['why_' + t.name], $short + 1) ORDER BY p.seq DESC
    })
  }] AS scores,
  COLLECT {
    MATCH (e)-[d:DETECTED]->(i:TgIndicator) WHERE i.trait IN [t IN $traits | t.name]
    RETURN {trait: i.trait, indicator: i.id, quote: left(d.quote, $length)} ORDER BY i.id LIMIT 30
  } AS quotes
