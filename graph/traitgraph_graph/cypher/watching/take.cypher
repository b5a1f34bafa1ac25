// Messages and gaps wait under the label until their conversation has counted for every alarm. None counts twice.
CALL () {
  UNWIND $ids AS id MATCH (e:TgEvaluation {id: id}) RETURN e
  UNION
  UNWIND $ids AS id MATCH (e:TgGap {id: id}) WHERE e.key IS NOT NULL RETURN e
}
WITH e WHERE e.watch IS NULL
SET e:TgUncounted, e.watch = $source, e.watched_at = coalesce(
  CASE WHEN e.created_at < datetime() THEN e.created_at END, datetime()
).epochMillis / 1000.0
