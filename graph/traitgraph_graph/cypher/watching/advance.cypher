// A pass that began before another one ended has an older cursor, which must not replace that one's.
MATCH (s:TgStore) SET s.watch_settings = $settings
MERGE (w:TgWatch {source: $source}) ON CREATE SET w.passes = 0
SET w.settings = $settings
WITH w WHERE w.passes = $passes AND $cursor IS NOT NULL
SET w.cursor = $cursor, w.passes = w.passes + 1
