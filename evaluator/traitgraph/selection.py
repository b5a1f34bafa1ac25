"""Which of the stored messages a command applies to."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeAlias

from traitgraph.errors import InputError
from traitgraph_graph.store import Store, statement

PAGE = 500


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
        since = self.since
        return since and (since.astimezone(UTC) if since.tzinfo else since.replace(tzinfo=UTC))


EVERYTHING = Selection()


Takes: TypeAlias = Mapping[str, Collection[str]]
"""Keeps only the messages that have, for some trait, one of the fingerprints given."""


def bounded(store: Store, selection: Selection) -> dict[str, Any]:
    """The arguments for `Store.read` that narrow a statement to the selection, its limit included."""
    through = None
    if selection.limit is not None:
        through = max((ids[-1] for ids in pages(store, selection)), default="")
    return _arguments(selection, through=through)


def _arguments(selection: Selection, *, takes: Takes | None = None, through: str | None = None) -> dict[str, Any]:
    parameters = {
        "agent": selection.agent,
        "since": selection.since_utc,
        "through": through,
        "takes": takes and [{"key": f"fp_{trait}", "fingerprints": list(each)} for trait, each in takes.items()],
    }
    conditions = [statement(f"where/{name}") for name, value in parameters.items() if value is not None]
    if selection.where:
        conditions.insert(0, selection.where)
    return {"where": " AND ".join(f"(\n{condition}\n)" for condition in conditions) or None, **parameters}


def pages(store: Store, selection: Selection, takes: Takes | None = None) -> Iterator[list[str]]:
    """The selected ids in order, a page at a time, up to the limit."""
    after, left = "", selection.limit
    while left != 0:
        size = min(PAGE, left or PAGE)
        ids = [
            row["id"]
            for row in store.read("evaluations/ids", after=after, limit=size, **_arguments(selection, takes=takes))
        ]
        if ids:
            yield ids
        if len(ids) < size:
            return
        after, left = ids[-1], left and left - size


def in_pages(ids: Sequence[str], size: int = PAGE) -> Iterator[Sequence[str]]:
    """Like `pages`, for ids that are known already."""
    return (ids[at : at + size] for at in range(0, len(ids), size))


def resolve(store: Store, abbreviation: str) -> str:
    """The one message whose id starts like this, or that had this id in its file."""
    ids: list[str] = [row["id"] for row in store.read("evaluations/find", id=abbreviation)] if abbreviation else []
    if abbreviation in ids:
        return abbreviation
    if not ids:
        raise InputError(f'no message has the id "{abbreviation}". An abbreviation needs four characters.')
    if len(ids) > 1:
        raise InputError(
            f'"{abbreviation}" could be any of several messages: {", ".join(ids[:5])}. Give more of the id.'
        )
    return ids[0]
