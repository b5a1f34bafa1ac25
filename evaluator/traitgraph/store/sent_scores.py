"""Remembers which scores a tracing service has, so that only changes are sent to it."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from traitgraph.hashing import digest
from traitgraph_graph.store import Store


class TracedMessage(NamedTuple):
    """A message's span, and by trait a hash of what the service was last sent."""

    trace_id: str
    span_id: str
    environment: str | None
    time: datetime
    sent: Mapping[str, str]


def read_traced(store: Store, ids: Sequence[str], service: str) -> dict[str, TracedMessage]:
    """Return, by id, those of these messages that came from a span."""
    return {
        row["id"]: TracedMessage(
            row["trace_id"],
            row["span_id"],
            row["environment"],
            datetime.fromtimestamp(row["seconds"], UTC),
            json.loads(row["sent"] or "{}"),
        )
        for row in store.read("sending/read", ids=ids, key=_key(service))
    }


def record_sent(store: Store, sent: Mapping[str, Mapping[str, str]], service: str) -> None:
    """Record, by message and trait, all that the service has."""
    rows = [
        {"id": id, "properties": {_key(service): json.dumps(sent[id]) if sent[id] else None}} for id in sorted(sent)
    ]
    store.write("sending/record", rows=rows)


def _key(service: str) -> str:
    return f"tg_sent_{digest(service, 8)}"
