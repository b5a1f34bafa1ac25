"""The lists in `words/`: one entry a line, or one a word, with # for comments."""

from functools import cache
from pathlib import Path


@cache
def phrases(name: str) -> tuple[str, ...]:
    """Return the lines of the named list, without comments and blank lines."""
    lines = (Path(__file__).with_name("words") / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


@cache
def words(name: str) -> frozenset[str]:
    """Return every word of the named list."""
    return frozenset(word for line in phrases(name) for word in line.split())
