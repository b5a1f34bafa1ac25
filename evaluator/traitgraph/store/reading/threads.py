"""The stored messages of one conversation, in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class ThreadMessage:
    """A message's texts, and its place in its conversation."""

    id: str
    prompt: str | None
    content: str
    turns_before: int
    follows: Sequence[str]
    """More than one where a file was read in two ways, as with and without `--actions`."""
    followed: bool


def read_thread(store: Store, id: str) -> list[ThreadMessage]:
    """Return a message among those that lead up to it and, along one branch, those that come after."""
    rows = store.read("review/thread", id=id)
    left = {row["id"]: ThreadMessage(**row) for row in sorted(rows, key=lambda row: (row["turns_before"], row["id"]))}
    thread = [left.pop(id)]
    while earlier := [each for each in left if each in thread[0].follows]:
        thread.insert(0, left.pop(earlier[-1]))
    while later := [each.id for each in left.values() if thread[-1].id in each.follows]:
        thread.append(left.pop(later[0]))
    return thread
