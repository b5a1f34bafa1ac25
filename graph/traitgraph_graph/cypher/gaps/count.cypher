// How many open gaps are selected.
MATCH (e:TgGap) WHERE e.key IS NOT NULL AND ($of IS NULL OR e.agent = $of) AND true /* where */
RETURN count(*) AS gaps
