"""Which of the stored messages a command applies to."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from traitgraph.errors import InputError
from traitgraph.hashing import digest


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Filters that all have to hold. With none, every message is selected."""

    agent: str | None = None
    since: datetime | None = None
    """A time with no zone is UTC."""
    where: str | None = None
    """A Cypher condition on the evaluation `e`. It is code: never build it from someone else's text."""
    limit: int | None = None
    """For a re-score, this many of the messages that need work."""

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"a limit of {self.limit} selects nothing. Give 1 or more.")

    @property
    def since_utc(self) -> datetime | None:
        """`since`, in UTC."""
        since = self.since
        return since and (since.astimezone(UTC) if since.tzinfo else since.replace(tzinfo=UTC))


@dataclass(frozen=True, kw_only=True)
class SelectionWithout(Selection):
    """A selection, less the messages with these ids."""

    ids: tuple[str, ...]


EVERYTHING = Selection()


def rate_in(given: str | float) -> float:
    """Return a sample's rate, from `5%` or `0.05`."""
    text = str(given).strip()
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1.0
    if not 0 <= rate <= 1:
        raise InputError(f'--sample takes a share of the conversations, such as 5% or 0.05; not "{given}".')
    return rate


def place_in_samples(conversation: str) -> float:
    """Return the rate above which a sample takes a conversation. Stores keep what this decides."""
    return int(digest(["sample", conversation], 12), 16) / 16**12


def draw(ids: Iterable[str], size: int, seed: int) -> list[str]:
    """Return a sample of the ids. Each one's rank depends on the seed alone, so a larger sample holds a smaller."""
    return heapq.nsmallest(size, ids, key=lambda id: digest([seed, id]))
