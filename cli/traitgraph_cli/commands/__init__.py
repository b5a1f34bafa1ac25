"""One module for each group of commands. A command parses, calls a `Project` and renders.

`--help` imports them all, so they import nothing heavy at the top.
"""
