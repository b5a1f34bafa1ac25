"""Errors whose text is written for the user: what happened, what was kept, what to do."""

from collections.abc import Iterable
from difflib import get_close_matches

from traitgraph_graph.errors import QueryError, StoreError, TraitgraphError

__all__ = ["InputError", "QueryError", "ServiceError", "StoreError", "TraitgraphError", "did_you_mean"]


class InputError(TraitgraphError):
    """A file, rubric, setting or argument is wrong. Nothing was done."""


class ServiceError(TraitgraphError):
    """A tracing service or a webhook could not be reached, or refused."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence to append to an error, or nothing when no known word is close."""
    close = get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""
