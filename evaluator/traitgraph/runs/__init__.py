"""Runs: plan the work, apply it, try it, undo it."""
