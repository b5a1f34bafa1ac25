"""Comparing the judge with people's labels."""
