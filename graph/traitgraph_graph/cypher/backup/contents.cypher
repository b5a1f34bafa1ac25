// Every node, and then every relationship. Without $everything, only traitgraph's nodes and those between two of them.
// Times travel as text, as Python would blur an offset of zero with the zone UTC, and has no year after 9999.
CALL () {
  MATCH (n) WHERE NOT n:TgLock AND ($everything OR any(label IN labels(n) WHERE label =~ $own_label))
  RETURN {node: elementId(n), labels: labels(n)} AS item, properties(n) AS values
  UNION ALL
  MATCH (a)-[r]->(b)
  WHERE all(n IN [a, b] WHERE NOT n:TgLock AND ($everything OR any(label IN labels(n) WHERE label =~ $own_label)))
  RETURN {relationship: type(r), from: elementId(a), to: elementId(b)} AS item, properties(r) AS values
}
WITH item, values, [
  key IN keys(values)
  WHERE (values[key] IS NOT :: ANY<STRING | INTEGER | FLOAT | BOOLEAN>)
    AND valueType(values[key]) =~ '.*(DATE|TIME|DURATION).*'
] AS time_keys
RETURN item, values, [key IN time_keys | {
  key: key,
  type: valueType(values[key]),
  texts: [time IN [] + values[key] | toString(time)]
}] AS times
