// A condition on `e`: flagged on one of these traits. The stored list is quick to read, but absent while any score is.
coalesce(
  any(name IN e[$flagged.stored] WHERE name IN $flagged.names),
  any(t IN $flagged.traits WHERE e[t.key] * t.sign <= t.limit AND on_scale(e, t))
)
