// The state, its alarms and the marks of what it has counted change together, so a kill loses and doubles nothing.
MATCH (w:TgWatch {source: $source}) SET w.state = $state
FOREACH (alarm IN $alarms | MERGE (a:TgAlarm {id: alarm.id}) SET a:Alarm, a += alarm)
WITH w
UNWIND $marks AS mark
CALL (mark) {
  MATCH (e:TgEvaluation {id: mark[0]}) RETURN e
  UNION
  MATCH (e:TgGap {id: mark[0]}) RETURN e
}
SET e.counted = mark[1]
FOREACH (once IN CASE WHEN mark[1] IS NULL THEN [1] END | REMOVE e:TgUncounted, e.watched_at)
