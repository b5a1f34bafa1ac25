// A condition on `e`: one of its fingerprints is among those that the plan takes.
any(take IN $takes WHERE coalesce(e[take.key], e[take.was], '') IN take.fingerprints)
