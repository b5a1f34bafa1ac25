"""Reads a live source's traces: each once it is whole, and again only if more of it arrives."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from traitgraph.hashing import digest
from traitgraph.readers.files.parts import Pulled
from traitgraph.readers.traces.span import Span
from traitgraph.services.registry import service_at
from traitgraph.settings import Settings

OVERLAP_SECONDS = 30 * 60
"""How late a span may arrive at a service, and how long a trace waits for its missing spans."""
_LONGEST_CALL_SECONDS = 120


def short_name(trace_id: str) -> str:
    """Return what a cursor keeps of a trace's id."""
    return digest(trace_id, 12)


def must_wait(spans: Sequence[Span], latest: int, now: float, *, has_waited: bool) -> bool:
    """Say whether a trace lacks a span that may yet come. `latest` is the start of the input's latest span.

    A parent is exported after its children, and names their agent, their session, and the tool that they serve.
    """
    ids = {each.id for each in spans}
    if all(each.parent_id in (None, *ids) and (each.end or not each.id) for each in spans):
        return False
    last = max(
        (time for each in spans for time in (each.start, each.end, *(one.time for one in each.events))), default=0
    )
    is_recent = now - OVERLAP_SECONDS < last / 1e9 < now + OVERLAP_SECONDS
    # A source that lags shows a trace as old while its parent is still on the way.
    return is_recent or (not has_waited and (latest - last) / 1e9 < OVERLAP_SECONDS)


class SeenTrace(NamedTuple):
    """A trace as a pass saw it. Times are in seconds."""

    first: float
    last: float
    parts: int
    waits: bool


@dataclass
class ServiceCursor:
    """How far a service has been read."""

    latest: float | None = None
    """When the latest span so far started, in seconds."""
    traces: dict[str, SeenTrace] = field(default_factory=dict)
    """Those that the next pull will bring again, by their short names."""


class ServicePull:
    """One pull from a service, which overlaps the last, as spans arrive late."""

    def __init__(self, address: str, settings: Settings, cursor: ServiceCursor, since: datetime | None) -> None:
        self._address, self._service = address, service_at(address, min(settings.timeout, _LONGEST_CALL_SECONDS))
        self._before, self._since, self._now = cursor, since, time.time()
        self._after = ServiceCursor(cursor.latest, dict(cursor.traces))

    def records(self) -> Pulled:
        """Return the spans since the cursor, with the whole of each trace that may have grown."""
        since = self._since
        if self._before.latest is not None:
            starts = (each.first - OVERLAP_SECONDS * each.waits for each in self._before.traces.values())
            # A service may keep times in whole milliseconds.
            start = datetime.fromtimestamp(max(0, min([self._before.latest - OVERLAP_SECONDS, *starts]) - 1), UTC)
            since = max(since or start, start)
        return Pulled(self._address, self._service.records(since, datetime.fromtimestamp(self._now, UTC)))

    def takes(self, spans: Sequence[Span], latest: int, *, waits_for_old_ones: bool = True) -> bool:
        """Say whether a trace is to be read now: it is whole, and it is new or has grown."""
        name, starts = short_name(spans[0].trace_id), [each.start / 1e9 for each in spans if each.start] or [self._now]
        known, parts = self._before.traces.get(name), sum(1 + bool(each.end) + len(each.events) for each in spans)
        self._after.latest = max(self._after.latest or 0, min(latest / 1e9, self._now))
        if known and not known.waits and parts <= known.parts:
            return False
        if not known and self._before.latest is not None and max(starts) < self._before.latest - OVERLAP_SECONDS:
            # It was read before, and only a part of it lies in this pull.
            return False
        waits = must_wait(spans, latest, self._now, has_waited=not waits_for_old_ones or bool(known and known.waits))
        if waits or max(starts) >= self._after.latest - OVERLAP_SECONDS:
            self._after.traces[name] = SeenTrace(min(starts), max(starts), parts, waits)
        else:
            self._after.traces.pop(name, None)
        return not waits

    @property
    def waiting(self) -> int:
        """The number of traces that wait for more of their spans."""
        return sum(each.waits for each in self.cursor.traces.values())

    @property
    def cursor(self) -> ServiceCursor:
        """Where the next pull starts, once this one has been read to its end."""
        edge = (self._after.latest or 0) - OVERLAP_SECONDS
        traces = self._after.traces.items()
        # One that waited, and has not come again, is gone from the service.
        kept = {
            name: each
            for name, each in traces
            if each.last >= edge or (each.waits and each is not self._before.traces.get(name))
        }
        return ServiceCursor(self._after.latest, kept)
