"""The web app of `traitgraph review`. Nothing imports it before that command runs."""
