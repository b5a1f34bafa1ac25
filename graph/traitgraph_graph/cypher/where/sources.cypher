// A condition on `e`: read from one of these files.
e.source IN $sources
