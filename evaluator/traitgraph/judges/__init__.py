"""Judges: each turns a message and a rubric into an answer."""
