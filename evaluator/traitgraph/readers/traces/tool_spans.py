"""Fits the spans of tools to a trace's model calls: their results, and the subagents that they run."""

from bisect import bisect_right
from collections import defaultdict

from traitgraph.readers.chats.turns import Turn
from traitgraph.readers.traces import payloads
from traitgraph.readers.traces.model_call import ModelCall
from traitgraph.readers.traces.tree import PlacedSpan
from traitgraph.readers.values.reading import BadRecord


def mark_agents_run_as_tools(recorded: list[tuple[PlacedSpan, ModelCall]], tools: list[PlacedSpan]) -> None:
    """Mark the subagents that are not beneath their tool's span: one ran within it, and gave its result."""
    by_agent: defaultdict[str, list[tuple[PlacedSpan, ModelCall]]] = defaultdict(list)
    for node, call in recorded:
        if node.agent_span and not call.served:
            by_agent[node.agent_span.id].append((node, call))
    if len(by_agent) < 2:
        return
    starts = [tool.span.start for tool in tools]
    for calls in by_agent.values():
        agent, last_reply = calls[0][0].agent_span, "".join(calls[-1][1].replies[:1])
        for tool in reversed(tools[: bisect_right(starts, agent.start if agent else 0)][-100:]):
            if agent and 0 < agent.end <= tool.span.end and tool.agent_span is not agent:
                result = _tool_turns(tool)[1]
                if result is None or last_reply in result.text:
                    for _, call in calls:
                        call.served = tool.span.id
                    break


def add_tool_results(recorded: list[tuple[PlacedSpan, ModelCall]], tools: list[PlacedSpan]) -> None:
    """Give each tool's result to the call before it, by the same agent if that is known."""
    served_by_agent = {
        node.agent_span.id: call.served for node, call in recorded if node.agent_span and not node.served
    }
    lanes: defaultdict[str | None, list[ModelCall]] = defaultdict(list)
    for _, call in recorded:
        lanes[call.served].append(call)
    names_its_calls = {call.span_id for _, call in recorded if call.calls}
    for tool in tools:
        lane = lanes[tool.served or served_by_agent.get(tool.agent_span.id if tool.agent_span else "")]
        position = bisect_right(lane, tool.span.start, key=lambda call: call.start)
        made, result = _tool_turns(tool)
        ran = [made, *filter(None, [result])] if made else []
        if position:
            call = lane[position - 1]
            call.results += ran[1:] if call.span_id in names_its_calls else ran
        elif lane and not any(turn.role == "tool_result" for turn in lane[0].request):
            lane[0].tools_before += ran


def _tool_turns(tool: PlacedSpan) -> tuple[Turn | None, Turn | None]:
    try:
        return payloads.tool_run(tool)
    except BadRecord:
        return None, None
