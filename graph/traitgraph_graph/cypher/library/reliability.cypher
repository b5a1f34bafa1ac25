// How often all of k trials of a case pass (pass^k).
// `pass_all` is the chance that k trials of one case, drawn from those stored, all pass. It is the mean over the `cases`
// that have k trials or more. A trial is a conversation, and passes if all its scores do. A crashed trial fails,
// unless it has the column that is asked about.
// $trait = overall  a trait, dimension or meta.COLUMN
// $agent = null  only this agent
// $pass = null  the worst value that passes
// $top = 10  the largest k
// No rows: no selected conversation has both a case and this score. A column will do: --param trait=meta.reward.
CALL () {
  MATCH (e:TgEvaluation) WHERE true /* where */
  OPTIONAL MATCH (c:TgConversation)-[:HAS]->(e)
  WITH c, coalesce(c.key, e.id) AS id, min($measure.sign * value_of(e, $measure)) * $measure.sign AS worst
  WHERE worst IS NOT NULL
  MATCH (first:TgEvaluation {id: id})
  RETURN head([(a:TgAgent)-[:WROTE]->(first) | a.name]) AS agent, coalesce(c.case, first.case) AS name,
    first.meta_task AS task, worst
  UNION ALL
  MATCH (e:TgGap) WHERE e.key IS NOT NULL AND true /* where */ AND NOT EXISTS {
    (:TgConversation {id: e.conversation})-[:HAS]->(other) WHERE value_of(other, $measure) IS NOT NULL
      AND coalesce(head([(a:TgAgent)-[:WROTE]->(other) | a.name]), '') = coalesce(e.agent, '')
      AND coalesce(other.meta_trial, other.meta_epoch, '') = coalesce(e.meta_trial, e.meta_epoch, '')
  }
  RETURN e.agent AS agent, e.case AS name, e.meta_task AS task, value_of(e, $measure) AS worst
}
WITH * WHERE name IS NOT NULL AND ($agent IS NULL OR agent = $agent)
WITH *, CASE WHEN $pass IS NOT NULL THEN round((worst - toFloat($pass)) * $measure.sign, 10) >= 0
  WHEN $measure.kind = 'column' THEN round(worst - 1, 10) >= 0
  ELSE round((worst - $measure.worst) / ($measure.best - $measure.worst), 10) > $flag_at END AS passed
// Each of Inspect's tasks counts its samples from 1.
WITH agent, name, task, count(*) AS n, count(CASE WHEN passed THEN 1 END) AS passes
UNWIND range(1, n)[..$top] AS k
WITH agent, k, reduce(chance = 1.0, drawn IN range(0, k - 1) | chance * abs(passes - drawn) / (n - drawn)) AS score,
  null AS cluster, null AS part
mean_by_case(agent, k, {step: 1})
WITH agent, k, cases, mean, margin, 0.5 + abs(mean - 0.5) AS to_far_end
RETURN agent, k, cases, mean AS pass_all, CASE WHEN margin > to_far_end THEN to_far_end ELSE margin END AS margin
ORDER BY agent, k
