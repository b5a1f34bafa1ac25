"""Rubrics: what the judge is told, and what is derived from its scores."""
