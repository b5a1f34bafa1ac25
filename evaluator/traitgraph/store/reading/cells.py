"""Sorts messages into cells: groups within which any sample would have drawn each message with the same chance."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from traitgraph.errors import InputError
from traitgraph.readers.values.storable import snake_case
from traitgraph.rubric.model import META_PART
from traitgraph.store.properties import CONTEXT_HASH, META
from traitgraph_graph.store import Store

NO_GROUP = ""
"""Stands for the agent, or the column's value, of the messages that have none."""


class Cell(NamedTuple):
    """All that decides whether a message could be drawn, and for which traits."""

    groups: tuple[tuple[str, str], ...]
    """Its value for `agent`, and for each `meta.KEY` that is of interest."""
    lacks: frozenset[str]
    """Of the parts that some trait requires, those that it does not have."""
    draws_missed: frozenset[datetime]
    """The times of the draws that were made before it was stored."""

    def group(self, by: str | None) -> str:
        """Return its agent's name or its column's value. With no `by`, all are in one group."""
        return dict(self.groups)[by] if by else NO_GROUP


class CellSorter:
    """One way to sort messages: by their agent and these columns, the parts that they lack, and these draws."""

    def __init__(self, by: Iterable[str | None], required: Iterable[str], draws: Iterable[datetime] = ()) -> None:
        self._columns = sorted({each for each in by if each and each != "agent"})
        self._required, self._draws = sorted({"ending", *required}), sorted(draws)

    @property
    def parameters(self) -> dict[str, object]:
        """What `shorthand/cell_of.cypher` needs."""
        watched = ["followed" if part == "ending" else _property(part) for part in self._required]
        return {"columns": list(map(_property, self._columns)), "watched": watched, "draws": self._draws}

    def of(self, agent: str | None, described: Sequence[Any]) -> Cell:
        """Return the cell of a message, from its agent and what `cell_of` says of it."""
        values, present, missed = described
        lacks = (part for part, has in zip(self._required, present, strict=True) if has == (part == "ending"))
        groups = (("agent", agent or NO_GROUP), *zip(self._columns, values, strict=True))
        return Cell(groups, frozenset(lacks), frozenset(self._draws[:missed]))


def property_to_split_by(store: Store, by: str | None) -> str | None:
    """Return `agent`, or the property of the column that `--by` names. It is an error if no message has that."""
    if by is None or by == "agent":
        return by
    if not by.startswith(META_PART) or by == META_PART:
        raise InputError(f'--by takes agent or meta.KEY; not "{by}".')
    if not store.read("scores/has_column", key=_property(by)):
        raise InputError(f"--by: no message has {by}. `traitgraph show ID` lists a message's columns.")
    return _property(by)


def _property(part: str) -> str:
    return META.key(snake_case(part.removeprefix(META_PART))) if part.startswith(META_PART) else CONTEXT_HASH.key(part)
