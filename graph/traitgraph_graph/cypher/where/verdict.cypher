// A condition on `e`: it has this verdict.
e[$verdict.key] = $verdict.value
