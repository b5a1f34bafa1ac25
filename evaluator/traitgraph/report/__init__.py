"""One self-contained page about the scores: `gather` reads the store, `draw` turns that into HTML."""
