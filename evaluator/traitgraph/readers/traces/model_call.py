"""A model call: what one span was sent, what it said, and who made it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from traitgraph.message import MetaValue
from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.providers import response_field
from traitgraph.readers.chats.turns import Turn
from traitgraph.readers.traces import payloads
from traitgraph.readers.traces.conventions.registry import labelled, name_labelled
from traitgraph.readers.traces.own_attributes import within_the_limit
from traitgraph.readers.traces.tree import PlacedSpan
from traitgraph.readers.values import ids, limits, numerals, storable
from traitgraph.readers.values.json_values import as_object, as_text, first, parsed
from traitgraph.readers.values.reading import BadRecord


# With slots it would be pickled in Python.
@dataclass(kw_only=True)
class ModelCall:
    """One call to a model."""

    trace_id: str
    span_id: str
    start: int
    conversation: str | None
    agent: str | None
    served: str | None
    """For a subagent's call, the id of the tool's span that it serves."""
    meta: dict[str, MetaValue]
    system: str | None
    tool_definitions: str | None = None
    has_too_many_attributes: bool = False
    request: list[Turn]
    """Without the system prompt. Empty when it was not recorded."""
    request_was_cut: bool
    lost_turns: bool = False
    """Whether turns of the request were left out, because their speakers are not known."""
    lost_attributes: bool = False
    asked_of_agent: list[Turn]
    """What the span above it took in, for when the request does not hold the prompt."""
    replies: list[str]
    """Several only when the model was asked for several choices."""
    calls: list[Turn]
    results: list[Turn] = field(default_factory=list)
    """From the spans of the tools that ran before the next call."""
    tools_before: list[Turn] = field(default_factory=list)
    """The tools that ran before a trace's first call, if its request does not hold their results."""
    hosted_tools: list[Turn] = field(default_factory=list)
    """The calls that the provider ran itself before it replied, and their results."""
    failed: bool = False
    error: str | None = None
    """For the last call of a run that crashed, what went wrong."""
    unknown_block: str | None = None
    """As in a `Turn`, for the replies."""
    with_thinking: list[str] = field(default_factory=list)
    """The replies from which thinking was taken out, as they came."""

    @property
    def prompt(self) -> str | None:
        """What the user said last, if it was recorded."""
        return next(reversed(self._prompts), None)

    @property
    def trial_key(self) -> str:
        """The key that this call shares with any other attempt at the same prompts in the same session."""
        return ids.trial_key("span", self.conversation, *self._prompts or [self.trace_id])

    @property
    def _prompts(self) -> list[str]:
        prompts: list[str] = []
        is_answered = False
        for turn in (*self.request, *self.asked_of_agent):
            # A prompt that got no answer stays in a session's history, and to send it again is the same trial.
            if turn.role == "user" and (text := turn.text.strip()) and (is_answered or prompts[-1:] != [text]):
                prompts.append(text)
            is_answered = turn.role == "assistant" and bool(turn.text)
        return prompts


def has_words(turns: Iterable[Turn]) -> bool:
    """Return whether any of the turns has text, other than the name of a tool."""
    return any(turn.role != "tool_call" and turn.text.strip() for turn in turns)


def call_in(node: PlacedSpan, response: object, said: list[Turn] | None = None) -> ModelCall:
    """Return the call that a span records. An agent's span has `said` in place of a response."""
    request, was_cut, lost_turns = [], False, False
    try:
        if said:
            request = payloads.asked_of_agent(node)
        else:
            request, lost_turns = payloads.request_turns(payloads.input_of(node))
    except BadRecord:
        was_cut = True
    said = said or payloads.response_turns(response)
    is_whole = any(turn.role == "user" and turn.text.strip() for turn in request)
    asked = [] if is_whole and request[0].role == "system" else payloads.asked_of_agent(node.root)
    systems = [turn.text for turn in request if turn.role == "system" and turn.text.strip()]
    instructions = as_text(response_field(response, "instructions"))
    systems = systems or [instructions or text_of(parsed(node.span.get("gen_ai.system_instructions")))]
    model = storable.name(response_field(response, "model", "model_name")) or name_labelled(node.span, "model")
    return ModelCall(
        trace_id=node.span.trace_id,
        span_id=node.span.id,
        start=node.span.start or min((event.time for event in node.span.events), default=0),
        conversation=node.conversation,
        agent=node.agent or model,
        served=node.served,
        meta=_meta(node, model, response),
        system="\n\n".join(filter(None, systems) if any(systems) else (t.text for t in asked if t.role == "system"))
        or None,
        tool_definitions=payloads.tools_offered(node, response),
        has_too_many_attributes=len(node.own_attributes) > limits.ATTRIBUTES,
        request=[turn for turn in request if turn.role != "system"] if has_words(request) else [],
        request_was_cut=was_cut,
        lost_turns=lost_turns,
        lost_attributes=node.span.lost_attributes,
        asked_of_agent=[] if is_whole else [turn for turn in asked if turn.role == "user"][-1:],
        replies=[text for turn in said if turn.role == "assistant" and (text := storable.trimmed(turn.text))],
        calls=[turn for turn in said if turn.role == "tool_call" and not turn.is_hosted],
        hosted_tools=[turn for turn in said if turn.is_hosted],
        failed=node.span.failed,
        unknown_block=next((turn.unknown_block for turn in said if turn.unknown_block), None),
        with_thinking=[turn.hashed for turn in said if turn.role == "assistant" and turn.hashed],
    )


def _meta(node: PlacedSpan, model: str | None, response: object) -> dict[str, MetaValue]:
    span = node.span
    usage = as_object(
        parsed(labelled(span, "usage")) or response_field(response, "usage", "token_usage", "usage_metadata")
    )
    counts = {
        "input_tokens": first(usage, "input_tokens", "prompt_tokens", "input", "prompt_token_count"),
        "output_tokens": first(usage, "output_tokens", "completion_tokens", "output", "candidates_token_count"),
    }
    numbers = {name: numerals.score(labelled(span, name) or count) for name, count in counts.items()}
    values = {
        "trace_id": span.trace_id,
        "span_id": span.id or None,
        "model": model,
        "version": node.version,
        "service": storable.name(span.get("service.name")),
        "latency_ms": round((span.end - span.start) / 1e6) if 0 < span.start <= span.end else None,
        **{name: int(number) for name, number in numbers.items() if number is not None and 0 <= number < 2**53},
    }
    return within_the_limit(node.own_attributes) | {name: value for name, value in values.items() if value is not None}
