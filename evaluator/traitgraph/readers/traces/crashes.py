"""Finds the runs of an agent that ended in an error before the user had an answer."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from traitgraph.readers.chats.turns import Turn
from traitgraph.readers.traces import payloads
from traitgraph.readers.traces.model_call import ModelCall, call_in
from traitgraph.readers.traces.tree import PlacedSpan

# LangGraph raises these to wait for a person, and tracers record them as errors.
_PAUSES = ("GraphInterrupt", "NodeInterrupt")


def crashes_in(
    nodes: Sequence[PlacedSpan], calls: Sequence[ModelCall], unanswered: Sequence[ModelCall]
) -> Iterator[ModelCall]:
    """Yield the last call of each run that crashed, with the `error`. A run that has a gap already is left out."""
    if not any(node.span.failed for node in nodes):
        return
    by_span = {call.span_id: call for call in calls}
    have_gaps = {call.span_id for call in unanswered if not call.served}
    served = {call.span_id for call in calls if call.served}
    for run in _runs([node for node in nodes if not node.served and node.span.id not in served]):
        if not any(node.span.id in have_gaps for node in run) and (crash := _crash(run, by_span)):
            yield crash


def _runs(nodes: Sequence[PlacedSpan]) -> Iterable[list[PlacedSpan]]:
    """Return the spans of each outermost agent, or step with an input: one trace may hold a whole batch of runs."""
    top_of: dict[str | None, PlacedSpan] = {}
    for node in sorted(nodes, key=lambda node: node.depth):
        is_top = node.kind == "agent" or node.has_input
        if top := top_of.get(node.span.parent_id) or node.root or (node if is_top else None):
            top_of[node.span.id] = top
    tops = [node for node in nodes if top_of.get(node.span.id) is node]
    runs: defaultdict[PlacedSpan | None, list[PlacedSpan]] = defaultdict(list)
    for node in nodes:
        # A span around the runs, or after one, tells how the latest of them ended.
        begun = bisect_right(tops, _end(node), key=lambda top: top.span.start)
        runs[top_of.get(node.span.id) or (tops[begun - 1] if begun else None)].append(node)
    return runs.values()


def _crash(run: Sequence[PlacedSpan], by_span: Mapping[str, ModelCall]) -> ModelCall | None:
    calls = [by_span[node.span.id] for node in run if node.span.id in by_span]
    went_well = [node.span.start for node in run if node.kind in ("model_call", "tool") and not node.span.failed]
    went_on = max([*went_well, *(call.start for call in calls if not call.failed)], default=0)
    failures = [node for node in run if _is_failure(node) and (went_on < _end(node) or went_on <= node.span.start)]
    last = max(reversed(calls), key=lambda call: call.start, default=None)
    if not failures or (last and _is_answer(last, run, failures)):
        return None
    cause = max(failures, key=lambda node: (node.span.error is not None, node.depth))
    if (last := last or _call_never_made(run)) is None:
        return None
    # The span above these may be still to come, and with no prompt in its key no reply could close the gap.
    if last.prompt is None and all(node.kind == "tool" and node.span.parent_id and not node.depth for node in failures):
        return None
    what = f"{cause.span.name or 'the run'} failed"
    error = f"{what}: {cause.span.error}" if cause.span.error else what
    return replace(last, agent=max(failures, key=lambda node: node.depth).agent or last.agent, error=error)


def _is_failure(node: PlacedSpan) -> bool:
    """Return whether the span failed, and is part of the agent's work: a write to a cache, say, is not."""
    is_work = node.kind is not None or node.span.parent_id is None
    return node.span.failed and is_work and not any(pause in (node.span.error or "")[:100] for pause in _PAUSES)


def _is_answer(last: ModelCall, run: Sequence[PlacedSpan], failures: Sequence[PlacedSpan]) -> bool:
    """Return whether a run's last call answered the user, and was no remark on the way such as "Let me look"."""
    if last.calls or not last.replies:
        return False
    agents = [node for node in failures if node.kind == "agent" or (node.kind != "tool" and not node.depth)]
    # What a failed agent gives out is what it had so far. A model's own text is a reply, however its span ends.
    is_cut_off = any(node.span.id == last.span_id and node.kind != "model_call" for node in agents)
    had_more_to_do = any(node.kind in ("tool", "agent") and node.span.start > last.start for node in run)
    return not (is_cut_off or (agents and had_more_to_do))


def _call_never_made(run: Sequence[PlacedSpan]) -> ModelCall | None:
    """Return a stand-in for a run that crashed before any model call, unless nothing shows that it is an agent's."""
    for node in sorted(run, key=lambda node: node.depth):
        if node.kind == "agent" or (node.has_input and payloads.asked_of_agent(node)):
            return call_in(node, None, [Turn("assistant", "")])
    return None


def _end(node: PlacedSpan) -> int:
    return max(node.span.start, node.span.end)
