// Traits that had another name, unless that name has since been given to a new one.
MATCH (t:TgTrait) WHERE t.was IS NOT NULL AND NOT EXISTS { (:TgTrait {name: t.was, active: true}) }
RETURN t.name AS name, t.was AS was
