"""One set of scores against another: `diff` and `compare`."""
