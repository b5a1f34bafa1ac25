"""Finds the model calls in one trace, each once.

A bare `None` is no reply, and a tool that the provider ran is evidence. A span that has dropped attributes is read
from its whole input.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from traitgraph.readers.traces import payloads
from traitgraph.readers.traces.conventions.claude_code import with_failed_tools
from traitgraph.readers.traces.conventions.convention import CutShort, holds_placeholder
from traitgraph.readers.traces.conventions.registry import name_labelled
from traitgraph.readers.traces.crashes import crashes_in
from traitgraph.readers.traces.model_call import ModelCall, call_in, has_words
from traitgraph.readers.traces.span import Span
from traitgraph.readers.traces.tool_spans import add_tool_results, mark_agents_run_as_tools
from traitgraph.readers.traces.tree import PlacedSpan, placed
from traitgraph.readers.traces.unanswered import not_retried, not_run_again
from traitgraph.readers.values.reading import BadRecord

_CUT = "its output is not whole JSON: a limit such as OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT may have cut it"


@dataclass(slots=True)
class TraceReading:
    """The model calls in a trace, and what could not be read, by the id of its span."""

    calls: list[ModelCall] = field(default_factory=list)
    unanswered: list[ModelCall] = field(default_factory=list)
    """The calls that failed or said nothing, or came last before a crash, and were not tried again in this trace."""
    faults: dict[str, str] = field(default_factory=dict)
    without_text: dict[str, str] = field(default_factory=dict)
    """How to have the text recorded, for each call that has none."""


def read_trace(spans: Sequence[Span]) -> TraceReading:
    """Return the model calls among one trace's spans, in the order in which they started."""
    nodes, found = placed(with_failed_tools(spans)), TraceReading()
    recorded: list[tuple[PlacedSpan, ModelCall]] = []
    silent: list[PlacedSpan] = []
    unrecorded: list[ModelCall] = []
    blank: list[tuple[PlacedSpan, ModelCall]] = []
    for node in (node for node in nodes if node.kind == "model_call"):
        try:
            call = call_in(node, output := payloads.output_given(node))
        except BadRecord as error:
            found.faults[node.span.id] = _CUT if isinstance(error, CutShort) else str(error)
            continue
        if call.replies or (call.calls and (has_words(call.request) or call.request_was_cut or call.asked_of_agent)):
            recorded.append((node, call))
        elif not call.calls and _gave_nothing(call, output):
            blank.append((node, call))
        elif not node.span.failed and call.meta.get("output_tokens") != 0:
            silent.append(node)
            unrecorded.append(call)
    told = {node.outer_call for node, _ in recorded}
    found.faults = {
        node.span.id: found.faults[node.span.id]
        for node in nodes
        if node.span.id in found.faults and node.outer_call not in told
    }
    found.without_text = {
        node.outer_call or "": node.conventions[0].how_to_record_text for node in silent if node.outer_call not in told
    }
    recorded = _each_once(recorded)
    if not found.faults and not any(call.replies for _, call in recorded):
        recorded += _agents_own_replies(nodes, found)
    tools = [node for node in nodes if node.kind == "tool"]
    mark_agents_run_as_tools(recorded, tools)
    add_tool_results(recorded, tools)
    # Instrumentations that label only some spans still mean the whole trace.
    named = {node.conversation for node in nodes} - {None}
    session = next(iter(named)) if len(named) == 1 else None
    found.calls = [call for _, call in recorded]
    for call in (*found.calls, *unrecorded, *(call for _, call in blank)):
        call.conversation = call.conversation or session
    found.unanswered = not_retried(
        (call for node, call in blank if node.outer_call not in told), found.calls + unrecorded
    )
    made = found.calls + [call for node, call in zip(silent, unrecorded, strict=True) if node.outer_call not in told]
    crashes = list(crashes_in(nodes, made, found.unanswered))
    for crash in crashes:
        crash.conversation = crash.conversation or session
    found.unanswered += not_run_again(crashes, made)
    return found


def _gave_nothing(call: ModelCall, output: object) -> bool:
    """Return whether a call without text failed or was answered with none, and not merely recorded without it."""
    if call.failed or call.meta.get("output_tokens") == 0:
        return True
    has_reply = any(turn.role == "assistant" for turn in payloads.response_turns(output))
    return has_reply and call.prompt is not None and not holds_placeholder(output)


def _each_once(recorded: list[tuple[PlacedSpan, ModelCall]]) -> list[tuple[PlacedSpan, ModelCall]]:
    """Return the calls without those that a second instrumentation recorded again.

    The record that ended first is kept. It is also exported first, so a trace that grows keeps its ids.
    """
    latest: dict[object, tuple[PlacedSpan, ModelCall]] = {}
    repeats = set()
    for node, call in sorted(recorded, key=lambda each: (each[0].span.end, -each[0].depth, each[0].span.id)):
        said = (*call.replies, *(turn.text.partition(" ")[0] for turn in call.calls))
        if said in latest and _are_one_call(latest[said][0], node):
            kept = latest[said][1]
            kept.meta, kept.system, kept.request = (
                call.meta | kept.meta,
                kept.system or call.system,
                kept.request or call.request,
            )
            kept.agent, kept.conversation = (
                latest[said][0].agent or node.agent or kept.agent,
                kept.conversation or call.conversation,
            )
            repeats.add(node)
        else:
            latest[said] = node, call
    return [(node, call) for node, call in recorded if node not in repeats]


def _are_one_call(earlier: PlacedSpan, later: PlacedSpan) -> bool:
    """Return whether two spans that gave the same output record one call. `earlier` ended first."""
    one, other = (name_labelled(node.span, "response_id") for node in (earlier, later))
    overlap = later.span.start < earlier.span.end
    if earlier.outer_call == later.outer_call:
        return True
    if one and other:
        return one == other and overlap
    return overlap and earlier.served == later.served and earlier.conventions != later.conventions


def _agents_own_replies(nodes: list[PlacedSpan], found: TraceReading) -> list[tuple[PlacedSpan, ModelCall]]:
    """Return what the outermost agent gave out as a call of its own, for a trace in which no model call has text."""
    tops = [
        node for node in nodes if not node.served and (node.kind == "agent" or (node.kind == "chain" and not node.root))
    ]
    for node in sorted(tops, key=lambda node: (node.kind != "agent", node.depth)):
        if said := payloads.answer_of_agent(node):
            try:
                call = call_in(node, None, said)
            except BadRecord as error:
                found.faults[node.span.id] = str(error)
                return []
            call.start = node.span.end or max(each.span.end for each in nodes)
            return [(node, call)]
    return []
