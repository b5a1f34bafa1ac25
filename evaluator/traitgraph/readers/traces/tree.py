"""The tree of a trace's spans: what each span inherits from those above it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from traitgraph.message import MetaValue
from traitgraph.readers.traces.conventions.convention import Convention, CutShort, SpanKind
from traitgraph.readers.traces.conventions.registry import followed_by, name_labelled
from traitgraph.readers.traces.own_attributes import own_attributes
from traitgraph.readers.traces.span import WHOLE_TRACE, Span
from traitgraph.readers.values import storable

_AROUND_AN_AGENTS_NAME = re.compile(r"\Ainvoke_agent |\Aagent_run \[|(?<=\w)\]\Z|\.agent\Z")
_ENVIRONMENTS = ("deployment.environment.name", "langfuse.environment")
_LANGFUSES_JUDGE = "langfuse-llm-as-a-judge"


@dataclass(kw_only=True, eq=False)
class PlacedSpan:
    """A span with what it did, and its place in the trace."""

    span: Span
    kind: SpanKind | None
    conventions: list[Convention]
    depth: int
    agent: str | None
    conversation: str | None
    version: str | None
    own_attributes: Mapping[str, MetaValue]
    """The application's, from it and from the spans above it. The nearest has the last word."""
    root: "PlacedSpan | None"
    """The outermost span above it that has an input, which is what the user asked."""
    agent_span: Span | None
    """That of the nearest agent at or above it."""
    outer_call: str | None
    """The id of the outermost model call at or above it: two instrumentations may each record the same call."""
    served: str | None
    """The id of the tool or check above it. What is said there is not addressed to the user."""

    @cached_property
    def has_input(self) -> bool:
        """Whether it is an agent or a chain that records what it took in."""
        try:
            return self.kind in ("agent", "chain") and any(each.input(self.span) for each in self.conventions)
        except CutShort:
            return False


def placed(spans: Iterable[Span]) -> list[PlacedSpan]:
    """Return a trace's spans in the order in which they started, each with what it inherits."""
    by_id = {span.id: span for span in sorted(spans, key=lambda span: (span.start, span.end, span.id))}
    children: defaultdict[str | None, list[Span]] = defaultdict(list)
    for span in by_id.values():
        children[span.parent_id].append(span)
    whole = _place(by_id[WHOLE_TRACE], None) if WHOLE_TRACE in by_id else None
    done = {WHOLE_TRACE: whole} if whole else {}
    # Spans that no root leads to form a loop of parent ids. The earliest of them is taken for a root.
    for top in sorted(by_id.values(), key=lambda span: span.parent_id in by_id):
        waiting = [(top, whole)]
        while waiting:
            span, parent = waiting.pop()
            if span.id not in done:
                done[span.id] = _place(span, parent)
                waiting += [(child, done[span.id]) for child in children[span.id]]
    return [done[span_id] for span_id in by_id]


def _place(span: Span, parent: PlacedSpan | None) -> PlacedSpan:
    kind, conventions = followed_by(span)
    agent = name_labelled(span, "agent")
    if kind == "agent" and not agent:
        agent = storable.name(_AROUND_AN_AGENTS_NAME.sub("", span.name))
    conversation, version = name_labelled(span, "conversation"), name_labelled(span, "version")
    is_served = parent is not None and parent.kind in ("tool", "check")
    # A framework may keep a call's span open while its tools run, and their model calls are not that call.
    outer_call = parent.outer_call if parent and not is_served and kind != "agent" else None
    served = (parent.span.id if is_served else parent.served) if parent else None
    return PlacedSpan(
        span=span,
        kind=kind,
        conventions=conventions,
        depth=parent.depth + 1 if parent else 0,
        agent=agent or (parent.agent if parent else None),
        conversation=conversation or (parent.conversation if parent else None),
        version=version or (parent and parent.version) or storable.name(span.get("service.version")),
        own_attributes={**(parent.own_attributes if parent else {}), **own_attributes(span)},
        root=None if is_served or parent is None else parent.root or (parent if parent.has_input else None),
        agent_span=span if kind == "agent" else (parent.agent_span if parent else None),
        outer_call=outer_call or (span.id if kind == "model_call" else None),
        served=served or (span.id if span.get(*_ENVIRONMENTS) == _LANGFUSES_JUDGE else None),
    )
