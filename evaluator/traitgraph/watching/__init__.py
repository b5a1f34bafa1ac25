"""`watch`: one pass over a live source. It reads what is new, judges a sample, and tests for a change."""
