"""Runs: plan what to judge, and apply the plan."""
