// Flagged messages, worst first, with the evidence.
// One row for each message, on its worst trait. The evidence is the judge's quote, else its explanation, else
// the start of the message.
// $trait = overall  only flags on this trait or dimension
// $top = 20  how many messages
// No rows: no selected message is flagged.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, [t IN $traits WHERE on_scale(e, t) |
  {t: t, goodness: round((e[t.keys[0]] - t.worst) / (t.best - t.worst), 10)}] AS scored
WITH e, [each IN scored WHERE each.goodness <= $flag_at] AS flags WHERE size(flags) > 0
WITH e, size(flags) AS flags,
  reduce(worst = head(flags), each IN flags | CASE WHEN each.goodness < worst.goodness THEN each ELSE worst END) AS flag
ORDER BY flag.goodness, flags DESC, e.id LIMIT $top
WITH e, flags, flag, coalesce(
  head(COLLECT {
    // A positive trait's quotes show what was good, and so are no evidence for its flag.
    MATCH (e)-[d:DETECTED]->(i:TgIndicator {trait: flag.t.name}) WHERE flag.t.sign < 0
    RETURN '"' + d.quote + '"' ORDER BY coalesce(d.confidence, 0) DESC, i.id
  }),
  head(COLLECT {
    MATCH (:TgRun)-[p:PROMOTED]->(e)<-[:OF]-(j:TgJudgment)
    WHERE j.id = p.judgment AND flag.t.name IN p.traits
      AND NOT coalesce(p.undone, false) AND NOT coalesce(p.restores, false)
    RETURN j['why_' + flag.t.name] ORDER BY p.seq DESC
  }),
  left(e.content, 100) + CASE WHEN size(e.content) > 100 THEN '…' ELSE '' END
) AS evidence
RETURN e.id AS id, head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent, flag.t.name AS trait,
  e[flag.t.keys[0]] AS score, evidence
ORDER BY flag.goodness, flags DESC, id
