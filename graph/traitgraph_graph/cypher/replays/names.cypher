// The latest first.
MATCH (r:TgReplay) WHERE r.picked_as IS NOT NULL
RETURN r.name AS name, max(r.picked_at).epochMillis AS latest ORDER BY latest DESC
