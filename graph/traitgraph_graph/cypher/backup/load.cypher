// Create a page of a backup's nodes or relationships. Nodes are marked, so that a failed restore can find them again.
CALL () {
  UNWIND $nodes AS row
  CREATE (item:TgRestored {tg_restored_id: row.node})
  SET item:$(row.labels)
  RETURN item, row
  UNION ALL
  UNWIND $relationships AS row
  MATCH (a:TgRestored {tg_restored_id: row.from})
  MATCH (b:TgRestored {tg_restored_id: row.to})
  CREATE (a)-[item:$(row.relationship)]->(b)
  RETURN item, row
}
SET item += row.values
WITH item, [time IN row.times | time {.key, .type, values: [text IN time.texts | CASE
  WHEN time.type CONTAINS 'ZONED DATETIME' THEN datetime(text)
  WHEN time.type CONTAINS 'LOCAL DATETIME' THEN localdatetime(text)
  WHEN time.type CONTAINS 'ZONED TIME' THEN time(text)
  WHEN time.type CONTAINS 'LOCAL TIME' THEN localtime(text)
  WHEN time.type CONTAINS 'DATE' THEN date(text)
  ELSE duration(text)
END]}] AS times
FOREACH (time IN times | SET item[time.key] = CASE WHEN time.type STARTS WITH 'LIST' THEN time.values ELSE time.values[0] END)
RETURN count(*) AS created
