"""Keeps the empty replies and crashed trials, which have no message, so that a gate can count them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from traitgraph.message import MissingReply
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.properties import META
from traitgraph.store.selecting import all_of, cypher_filter, in_pages, selected_ids
from traitgraph_graph.store import CypherFilter, Store

_PLAIN = ("key", "cause", "agent", "source", "source_id", "prompt", "conversation", "case")


def add_gaps(store: Store, gaps: Iterable[MissingReply]) -> None:
    """Store those of these gaps that are new."""
    for page in in_pages(gaps):
        store.write("gaps/add", rows=list(map(_row, page)))


def change_gaps(store: Store, gaps: Iterable[MissingReply]) -> None:
    """Give stored gaps these texts and columns."""
    for page in in_pages(gaps):
        store.write("gaps/change", rows=list(map(_row, page)))


def fill_gaps(store: Store, ids: Iterable[str]) -> None:
    """Close these gaps for good."""
    for page in in_pages(ids):
        store.write("gaps/fill", ids=page)


def delete_gaps(store: Store, ids: Iterable[str]) -> None:
    """Remove these gaps."""
    for page in in_pages(ids):
        store.write("gaps/delete", ids=page)


def read_gaps(store: Store, selection: Selection = EVERYTHING) -> Iterator[MissingReply]:
    """Yield the selected gaps. Under a limit, those are the gaps whose ids lie among the selected messages'."""
    for node in (row["gap"] for row in store.stream("gaps/list", _within(store, selection), of=selection.agent)):
        plain = {name: node.get(name) for name in _PLAIN}
        yield MissingReply(id=node["id"], created_at=node.get("created_at"), meta=META.within(node), **plain)


def count_gaps(store: Store, selection: Selection) -> int:
    """Return how many gaps `read_gaps` would yield."""
    return int(store.read("gaps/count", _within(store, selection), of=selection.agent)[0]["gaps"])


def _within(store: Store, selection: Selection) -> CypherFilter:
    is_cut = selection.limit and any(
        islice(selected_ids(store, replace(selection, limit=selection.limit + 1)), selection.limit, None)
    )
    through = cypher_filter(store, selection).parameters["through"] if is_cut else None
    return all_of({"since": selection.since_utc, "through": through}, where=selection.where)


def _row(gap: MissingReply) -> dict[str, object]:
    properties = {name: getattr(gap, name) for name in _PLAIN} | META.keyed(gap.meta)
    return {"id": gap.id, "created_at": gap.created_at and gap.created_at.isoformat(), "properties": properties}
