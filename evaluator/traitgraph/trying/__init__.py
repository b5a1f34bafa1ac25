"""Asks the judge without changing a score: `try`, `test` and `deep`."""
