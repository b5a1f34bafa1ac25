// The case, or else the conversation, of each of these messages that has one.
// The occurrences of one message share a judgment, so they move together too.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
WITH id, coalesce(cluster_of(e), e.repeats, CASE WHEN EXISTS { (:TgEvaluation {repeats: id}) } THEN id END) AS cluster
WHERE cluster IS NOT NULL
RETURN collect([id, cluster]) AS clusters
