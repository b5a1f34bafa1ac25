"""Notes on what went wrong in conversations, and the failure modes that they show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from traitgraph_graph.store import CypherFilter, Store


@dataclass(frozen=True, kw_only=True)
class Note:
    """One thing that went wrong, as a model or a person has put it."""

    id: str
    message: str
    """The id of the conversation's last message or, for a person's note, of the one that it is on or leads to."""
    conversation: str
    """The id of the conversation's first message."""
    text: str
    quote: str | None
    position: int | None
    """Of its turn. A note beside a label or a correction has none."""
    tool: str | None
    """The tool that this turn calls or answers."""
    whose: str | None
    """Whose doing it was: `agent`, `user` or `tool`."""
    changed_outcome: bool | None
    """Whether the user ended up with a wrong, missing or unwanted result. A person's note does not say."""
    by: str | None
    """The person who wrote it, or `None` for the judge."""
    modes: Sequence[str]
    """Without those that were dismissed."""
    has_mode: bool
    grouped: bool
    """Whether a model has tried to find it a mode."""


class StoredMode(NamedTuple):
    """A failure mode, without its notes."""

    name: str
    question: str
    was: Sequence[str]
    """Its earlier names, and those of the modes that were merged into it."""
    dismissed: bool
    run: str


def last_messages_by_conversation(store: Store, within: CypherFilter) -> Iterator[tuple[str, str]]:
    """Yield the key and the last message's id of each conversation that has a selected message. A lone row is one."""
    return ((row["key"], row["id"]) for row in store.stream("notes/ends", within))


def read_notes(store: Store, beside: str | None = None) -> list[Note]:
    """Return all notes, or those on the conversation of one message."""
    return [Note(**row) for row in store.read("notes/list", beside=beside)]


def read_modes(store: Store) -> list[StoredMode]:
    """Return every failure mode, by name."""
    return [StoredMode(**row) for row in store.read("notes/modes")]


def record_grouping(store: Store, run: str, shown: Sequence[str], modes: Sequence[Mapping[str, object]]) -> None:
    """Record that these notes were grouped into modes, each with its `name`, `question` and the ids of its `notes`."""
    store.write("notes/group", run=run, ids=list(shown), modes=list(modes))


def edit_mode(store: Store, name: str, /, **properties: object) -> None:
    """Change some of a mode's properties."""
    store.write("notes/edit_mode", name=name, properties=properties)


def merge_modes(store: Store, name: str, into: str) -> None:
    """Move a mode's notes and names to another, and remove it."""
    store.write("notes/merge_modes", name=name, into=into)


def read_about(store: Store) -> str:
    """Return what `discover` was last told about the product."""
    return store.read("notes/about")[0]["about"] or ""


def remember_about(store: Store, about: str) -> None:
    """Keep what `discover` is told about the product."""
    store.write("notes/set_about", about=about or None)
