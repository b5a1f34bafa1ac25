"""A span, in the one form that every container gives and every convention reads."""

import base64
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from traitgraph.readers.values import storable
from traitgraph.readers.values.dates import parse_time
from traitgraph.readers.values.reading import BadRecord, quoted

WHOLE_TRACE = ""
"""The id of a span that stands for the trace itself, and so is above all the others."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HEX = re.compile(r"(?:0x)?([0-9a-fA-F]{16}|[0-9a-fA-F]{32})")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")


class SpanEvent(NamedTuple):
    """An event on a span, or a log record that names the span."""

    time: int
    name: str
    attributes: Mapping[str, object]


class Span(NamedTuple):
    """A span, or a part of one: its log records and later updates may come separately, under the same ids.

    It is a tuple because each is pickled and read back, which takes a frozen class several times as long.
    """

    trace_id: str
    id: str
    parent_id: str | None = None
    name: str = ""
    start: int = 0
    """Nanoseconds since 1970, like `end`. 0 when it is not known."""
    end: int = 0
    failed: bool = False
    error: str | None = None
    """What went wrong, if it failed and says."""
    lost_attributes: bool = False
    """Whether it says that some of its attributes were dropped, as happens past a limit on their number."""
    attributes: Mapping[str, object] = {}
    events: Sequence[SpanEvent] = ()

    def get(self, *names: str) -> object:
        """Return the first of these attributes that has a value."""
        attributes = self.attributes
        for name in names:
            if name in attributes and not storable.is_blank(value := attributes[name]):
                return value
        return None


def joined(parts: Sequence[Span]) -> Span:
    """Return the span that its parts make. Their order does not matter, and neither does a part that came twice."""
    if len(parts) == 1:
        return parts[0]
    # The part that ended last has the last word, and of two copies the fuller.
    ranked = sorted(parts, key=lambda part: (part.end, len(text := repr(part.attributes)), text, part.name))
    events: list[SpanEvent] = []
    for event in sorted((event for part in parts for event in part.events), key=lambda event: event.time):
        if not (event.time and event in events[-100:]):
            events.append(event)
    return Span(
        trace_id=parts[0].trace_id,
        id=parts[0].id,
        parent_id=next((part.parent_id for part in reversed(ranked) if part.parent_id), None),
        name=next((part.name for part in reversed(ranked) if part.name), ""),
        start=max(part.start for part in parts),
        end=ranked[-1].end,
        failed=any(part.failed for part in parts),
        error=next((part.error for part in reversed(ranked) if part.error), None),
        lost_attributes=any(part.lost_attributes for part in parts),
        attributes={key: value for part in ranked for key, value in part.attributes.items() if value is not None},
        events=events,
    )


def id_or_none(value: object) -> str | None:
    """Return a trace's or span's id as OpenTelemetry writes it, in lower-case hex, if it is one of its ids."""
    if isinstance(value, str) and (digits := _HEX.fullmatch(value)):
        return digits[1].lower() if digits[1].strip("0") else None
    if isinstance(value, str) and _BASE64.fullmatch(value):
        return base64.b64decode(value).hex()
    return None if storable.is_absent(value) else storable.name(value)


def required_id(value: object, of: str) -> str:
    """Return the id of a trace or a span, or raise `BadRecord`."""
    if (found := id_or_none(value)) is None:
        raise BadRecord(f"a span has no {of} id")
    return found


def nanoseconds(value: object) -> int:
    """Return a time, however it is spelled, as nanoseconds since 1970. No time is 0."""
    if isinstance(value, (int, str)) and len(digits := str(value)) == 19 and digits.isdecimal():
        count = int(digits)
    elif storable.is_absent(value) or value in (0, "0"):
        count = 0
    else:
        count = (parse_time(value) - _EPOCH) // timedelta(microseconds=1) * 1000
    if not 0 <= count < 2**63:
        raise BadRecord(f"{quoted(value)} is not a time at which a span can have run")
    return count


def moment(count: int) -> datetime | None:
    """Return the time that is so many nanoseconds after 1970, or `None` for 0."""
    return _EPOCH + timedelta(microseconds=count // 1000) if count else None
