"""Figures to act on: `estimate` and `check`."""
