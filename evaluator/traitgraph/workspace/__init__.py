"""Turns settings into objects: the connection to the store, the rubric and the judge."""
