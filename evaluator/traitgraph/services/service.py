"""What is asked of a tracing service."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from traitgraph.rubric.scales import Scale, Value


@dataclass(frozen=True, kw_only=True)
class SpanScore:
    """One trait's score on one span. With no value, it takes back the one that was sent before."""

    id: str
    """The same for every score that this trait ever has on this message, so that each replaces the last."""
    trace_id: str
    span_id: str
    time: datetime
    """Of the message."""
    environment: str | None
    trait: str
    scale: Scale
    value: Value | None
    reason: str
    by: Literal["model", "code", "person"]


class TracingService(Protocol):
    """One project or experiment on a server."""

    host: str

    def records(self, since: datetime | None, until: datetime) -> Iterator[object]:
        """Yield the spans, or the traces, that started in this time, in a form that the readers know."""

    def put_scores(self, scores: Sequence[SpanScore]) -> set[str]:
        """Write scores in place of any earlier ones. Return the ids of those not taken, as for an unknown span."""
