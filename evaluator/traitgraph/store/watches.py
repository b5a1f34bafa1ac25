"""What `watch` keeps between its passes: cursors, the messages that have yet to count, and alarms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from traitgraph.context import backwards, in_order
from traitgraph.message import Message
from traitgraph.store.properties import FINGERPRINT, SCORE, NodeScores
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Row, Store


class StoredWatch(NamedTuple):
    """One source that is watched. Its cursor, its state and the settings of its latest pass are JSON."""

    source: str
    passes: int = 0
    cursor: str | None = None
    state: str | None = None
    written_until: float | None = None
    settings: str | None = None


class UncountedMessage(NamedTuple):
    """A message, or a gap, that has not yet counted for every alarm."""

    id: str
    is_gap: bool
    counted: Sequence[str]
    """The traits that it has counted for."""
    followed: bool
    unsampled: bool
    has_context: bool
    is_given_up: bool
    """Whether the judge has refused it, or has been paid for three bad answers."""
    scores: NodeScores


class UncountedConversation(NamedTuple):
    """The messages that one conversation has got since it last counted."""

    name: str
    at: float
    """Of its latest message, in seconds."""
    may_go_on: bool
    has_counted: bool
    """Whether it has resumed on the UTC day of earlier messages that have counted for every alarm."""
    segment: str | None
    messages: Sequence[UncountedMessage]


def read_watch(store: Store | None, source: str) -> StoredWatch:
    """Return what is known of a source, which is nothing before its first pass."""
    rows = store.read("watching/read", source=source) if store else []
    return StoredWatch(**rows[0]) if rows else StoredWatch(source)


def read_watches(store: Store) -> list[StoredWatch]:
    """Return every watch, without its cursor."""
    return [StoredWatch(**row) for row in store.read("watching/read", source=None)]


def remembered(store: Store | None) -> tuple[str | None, float]:
    """Return the settings of the latest pass, as JSON, and the dollars that passes have spent today."""
    rows = store.read("watching/settings") if store else []
    return (rows[0]["settings"], rows[0]["spent_today"]) if rows else (None, 0.0)


def advance(store: Store, watch: StoredWatch, cursor: str | None, settings: str) -> None:
    """Record a pass's settings, and its cursor unless another pass has moved that since `watch` was read."""
    store.write("watching/advance", source=watch.source, passes=watch.passes, cursor=cursor, settings=settings)


def take_in(store: Store, source: str, ids: Iterable[str]) -> None:
    """Have those of these messages and gaps that no watch has seen count for this one."""
    for page in in_pages(ids):
        store.write("watching/take", source=source, ids=sorted(page))


def read_uncounted(
    store: Store, source: str, traits: Iterable[str], split: str | None
) -> Iterator[UncountedConversation]:
    """Yield a watch's conversations that have yet to count, oldest first, with their scores on these traits."""
    keys = [family.key(trait) for trait in traits for family in (SCORE, FINGERPRINT)]
    for row in store.stream_as_sent("watching/uncounted", source=source, keys=keys, split=split):
        for *conversation, messages in row["conversations"]:
            own = [
                UncountedMessage._make([*each, NodeScores(dict(zip(keys, values, strict=True)))])
                for *each, values in messages
            ]
            yield UncountedConversation._make([*conversation, own])


def record_counting(
    store: Store,
    source: str,
    state: str,
    alarms: Sequence[Mapping[str, Any]],
    counted: Mapping[str, Sequence[str] | None],
) -> None:
    """Store a watch's state and new alarms, and by message the traits that it has counted for, or `None` for all."""
    store.write("watching/count", source=source, state=state, alarms=alarms, marks=sorted(map(list, counted.items())))


def read_alarms(store: Store, source: str | None) -> list[Row]:
    """Return the properties of a watch's alarms, or of all, oldest first."""
    return [row["alarm"] for row in store.stream("watching/alarms", source=source)]


def change_alarm(store: Store, id: str, **properties: object) -> None:
    """Set some of an alarm's properties."""
    store.write("watching/change_alarm", id=id, properties=properties)


def count_judged(store: Store, run: str | None) -> int:
    """Return the number of messages that a judge has scored in a run."""
    return int(store.read("watching/judged", run=run)[0]["messages"]) if run else 0


def changed_since_written(store: Store, watch: StoredWatch) -> Iterator[str]:
    """Yield the ids of a watch's messages whose scores may have changed since it last wrote any back."""
    return (row["id"] for row in store.stream("watching/changed", source=watch.source, since=watch.written_until or 0))


def record_written(store: Store, source: str, until: float) -> None:
    """Record that all which was scored before this time, by the store's clock, has been written back."""
    store.write("watching/written", source=source, until=until)


def continued_messages(store: Store, heads: Sequence[Message], watch: str | None) -> dict[str, list[tuple[str, str]]]:
    """Return, by id, the stored messages that each of these may go on from, best first, with their conversations."""

    def described(head: Message) -> dict[str, object]:
        latest = head.context.before if head.context else None
        reply = next((turn for turn in backwards(latest) if turn.kind == "assistant"), None)
        known: dict[str, object] = {"id": head.id, "conversation": head.conversation, "source": head.source}
        # A session's id says all. Only without one does a repeated history link two traces.
        if reply and head.conversation == head.meta["trace_id"]:
            said_before = reply.before and reply.before.text_hash
            known |= {
                "reply": reply.id,
                "text": reply.text,
                "opening": in_order(reply)[0].id,
                "said_before": said_before,
            }
        return known | {"at": head.created_at}

    rows = store.read("watching/continued", heads=list(map(described, heads)), watch=watch)
    return {row["id"]: list(map(tuple, row["candidates"])) for row in rows}
