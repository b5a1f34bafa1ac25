"""Conventions: the names under which instrumentations record a model call. Each module has one `CONVENTION`."""
