"""Finds the stored messages that a selection, or an abbreviated id, stands for."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import TypeAlias, TypeVar

from traitgraph.errors import InputError
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.selection import Selection, SelectionWithout
from traitgraph.store.properties import FINGERPRINT
from traitgraph_graph.store import CypherFilter, Store, statement

PAGE = 500
FIRST_PAGE = 100
"""The first page of a run is short, so that the judge can start on it sooner."""

T = TypeVar("T")
FingerprintsByTrait: TypeAlias = Mapping[str, Collection[Fingerprint]]


def cypher_filter(store: Store, selection: Selection) -> CypherFilter:
    """Return what narrows a statement to the selection, its limit included."""
    through = None
    if selection.limit is not None:
        through = max((ids[-1] for ids in pages(store, selection)), default="")
    return _cypher_filter(selection, through=through)


def _cypher_filter(
    selection: Selection,
    *,
    having: FingerprintsByTrait | None = None,
    renames: Mapping[str, str] | None = None,
    through: str | None = None,
) -> CypherFilter:
    takes = having and [
        {
            "key": FINGERPRINT.key(trait),
            "was": FINGERPRINT.key((renames or {}).get(trait, trait)),
            "fingerprints": list(each),
        }
        for trait, each in having.items()
    ]
    parameters: dict[str, object] = {
        "agent": selection.agent,
        "since": selection.since_utc,
        "through": through,
        "takes": takes,
    }
    if isinstance(selection, SelectionWithout):
        parameters["without"] = list(selection.ids)
    return all_of(parameters, where=selection.where)


def all_of(parameters: Mapping[str, object], *, where: str | None = None) -> CypherFilter:
    """Join the conditions in `where/` whose parameter, of the same name, has a value. `where` is the user's own."""
    conditions = [statement(f"where/{name}") for name, value in parameters.items() if value is not None]
    if where:
        conditions.insert(0, where)
    return CypherFilter(" AND ".join(f"(\n{condition}\n)" for condition in conditions) or None, parameters)


def ids_after(store: Store, within: CypherFilter, after: str, limit: int) -> list[str]:
    """Return the first ids that sort after this one."""
    return list(store.read("evaluations/ids", within, after=after, limit=limit)[0]["ids"])


def pages(
    store: Store,
    selection: Selection,
    having: FingerprintsByTrait | None = None,
    renames: Mapping[str, str] | None = None,
) -> Iterator[list[str]]:
    """Yield the selected ids in order, a page at a time, up to the limit.

    `having` keeps only the messages that have, for some trait, one of the fingerprints given. Where a
    trait has none, it has that of its earlier name in `renames`.
    """
    within, after, left = _cypher_filter(selection, having=having, renames=renames), "", selection.limit
    while left != 0:
        size = min(PAGE, left or PAGE)
        ids = ids_after(store, within, after, size)
        if ids:
            yield ids
        if len(ids) < size:
            return
        after, left = ids[-1], left and left - size


def selected_ids(
    store: Store,
    selection: Selection,
    having: FingerprintsByTrait | None = None,
    renames: Mapping[str, str] | None = None,
) -> Iterator[str]:
    """Yield the ids of `pages` one by one."""
    return (id for page in pages(store, selection, having, renames) for id in page)


def ids_by_conversation(
    store: Store, selection: Selection, having: FingerprintsByTrait, renames: Mapping[str, str]
) -> Iterator[str]:
    """Yield the ids of `pages`, with no limit, a conversation at a time and each from its start."""
    return in_conversation_order(store, _cypher_filter(selection, having=having, renames=renames))


def in_conversation_order(store: Store, within: CypherFilter) -> Iterator[str]:
    """Yield the ids of some messages a conversation at a time, and each from its start."""
    return (row["id"] for row in store.stream("evaluations/ids_by_conversation", within))


def last_messages(selection: Selection) -> Selection:
    """Return the selection of those of its messages that end a conversation."""
    return narrowed(selection, "e.followed IS NULL")


def narrowed(selection: Selection, condition: str) -> Selection:
    """Return the selection with one more condition on `e`."""
    own = f"(\n{selection.where}\n) AND " if selection.where else ""
    return replace(selection, where=own + condition)


def in_pages(items: Iterable[T], size: int = PAGE, *, first: int | None = None) -> Iterator[list[T]]:
    """Yield any items a page at a time. The first page can be shorter."""
    rest, wanted = iter(items), min(first or size, size)
    while page := list(islice(rest, wanted)):
        yield page
        wanted = size


def ids_meant_by(store: Store, abbreviation: str) -> list[str]:
    """Return the ids of the messages whose id starts like this, or that had this id in their file."""
    return [row["id"] for row in store.read("evaluations/find", id=abbreviation)] if abbreviation else []


def resolve(store: Store, abbreviation: str) -> str:
    """Return the id of the one message whose id starts like this, or that had this id in its file."""
    ids = ids_meant_by(store, abbreviation)
    if abbreviation in ids:
        return abbreviation
    if not ids and (last := store.read("evaluations/in_conversation", name=abbreviation)):
        raise InputError(f'"{abbreviation}" is a conversation, and not a message. Its last is {last[0]["id"][:10]}.')
    if not ids:
        raise InputError(f'no message has the id "{abbreviation}". An abbreviation needs four characters.')
    if len(ids) > 1:
        raise InputError(
            f'"{abbreviation}" could be any of several messages: {", ".join(ids[:5])}. Give more of the id.'
        )
    return ids[0]
