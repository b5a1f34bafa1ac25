"""How many messages a judged one stands for, where only a sample of them was judged."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

Sampling: TypeAlias = tuple[float, Sequence[str]] | None
"""The share of a message's part of the log that was judged, and the traits that it had before that was drawn."""


def weight_of(sampling: Sampling, judged_traits: Iterable[str]) -> float:
    """Return a message's weight in a figure that needs these traits from a judge, as `weight_of.cypher` does."""
    return 1 / sampling[0] if sampling and any(name not in sampling[1] for name in judged_traits) else 1.0
