"""Turns what a span took in and gave out into turns, whichever provider's shape it has."""

import marshal
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

from traitgraph.readers.chats.blocks import output_of
from traitgraph.readers.chats.chat_messages import turns_in, turns_of
from traitgraph.readers.chats.envelopes import is_envelope, path_to_text
from traitgraph.readers.chats.providers import ApiMessage, request_in, response_in, tool_definitions_in
from traitgraph.readers.chats.transcripts import labelled_turns
from traitgraph.readers.chats.turn_shapes import is_odd, mended
from traitgraph.readers.chats.turns import ROLES, Turn, as_seen, tool_call, tool_result
from traitgraph.readers.chats.written_calls import calls_written_in
from traitgraph.readers.traces.conventions.convention import Convention, CutShort, decoded, is_placeholder, unflattened
from traitgraph.readers.traces.conventions.registry import labelled, name_labelled
from traitgraph.readers.traces.hand_offs import as_they_happened
from traitgraph.readers.traces.tree import PlacedSpan
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_object, as_text, at, first, objects
from traitgraph.readers.values.reading import BadRecord, listed, quoted

_WHOLE_REQUESTS = ("input.value", "langfuse.observation.input", "mlflow.spanInputs", "gcp.vertex.agent.llm_request")
_TURN_BY_TURN = ("llm.input_messages.", "gen_ai.prompt.")
# What a tracer writes when it prints an output that is not there.
_NOTHING = ("None", "null", "undefined")
_REMEMBERED_BYTES, _LARGEST_REMEMBERED = 2_000_000, 50_000
_ASKED_KEYS = ("prompt", "question", "query", "input", "message", "user_input", "user_message")
_ANSWERED_KEYS = ("output", "answer", "response", "result", "text", "content", "final_output")


def input_of(node: PlacedSpan) -> object:
    """Return what the span took in, or `None` if it is not recorded. Raises `CutShort` if it is not whole."""
    if _may_lack_turns(node):
        whole = decoded(node.span.get(*_WHOLE_REQUESTS, "gen_ai.input.messages"))
        if not request_in(whole):
            raise CutShort("")
        return whole
    return _first_recorded(node, lambda convention: convention.input(node.span))


def _may_lack_turns(node: PlacedSpan) -> bool:
    """Return whether a span that has an attribute for each turn of its request has lost some attributes."""
    return node.span.lost_attributes and any(name.startswith(_TURN_BY_TURN) for name in node.span.attributes)


def output_given(node: PlacedSpan) -> object:
    """Return what the span gave out, or `None` if it is not recorded. Raises `CutShort` if it is not whole."""
    return _first_recorded(node, lambda convention: convention.output(node.span))


def _first_recorded(node: PlacedSpan, side: Callable[[Convention], object]) -> object:
    for convention in node.conventions:
        if (value := decoded(side(convention))) not in (None, "", [], {}):
            return value
    return None


def tools_offered(node: PlacedSpan, response: object) -> str | None:
    """Return the definitions of the tools that a model was offered, wherever the span records them."""
    span = node.span
    spelled_out = [each.get("tool.json_schema") for each in unflattened(span.attributes, "llm.tools")]
    listed_apart = spelled_out or unflattened(span.attributes, "llm.request.functions")
    tools = labelled(span, "tool_definitions") or listed_apart
    holders = filter(None, [tools and {"tools": tools}, span.get(*_WHOLE_REQUESTS), response])
    return next(filter(None, map(tool_definitions_in, holders)), None)


def request_turns(request: object) -> tuple[list[Turn], bool]:
    """Return the turns that a model was sent, and whether any was left out because its speaker is not known."""
    said = request_in(request) or (_said_in_text(request) if isinstance(request, str) else [])
    may_run_backwards = bool(said) and said[0].get("role") == "assistant"
    if not may_run_backwards and (usual := _usual_turns(said)) is not None:
        return as_they_happened(usual), False
    sent = mended([turn for turn in said if not _offers_a_tool(turn)], names_agents=False)
    known = [
        turn for turn in objects(sent) if as_text(turn.get("role")) in ROLES or ("type" in turn and "role" not in turn)
    ]
    return as_they_happened(_turns(known)), len(known) < len(sent)


def _said_in_text(request: str) -> list[ApiMessage]:
    """Return the turns of a request that was recorded as text: one of the user's, unless it is a transcript."""
    opening, said = labelled_turns(request)
    if opening or len(said) < 2 or not any(turn["role"] == "user" for turn in said):
        return [{"role": "user", "content": request}]
    # A prompt may end with the label that the model is to go on from.
    return [turn for turn in said if turn["content"] not in ("", *_NOTHING)]


def response_turns(response: object) -> list[Turn]:
    """Return the turns that a model gave. Raises `BadRecord` for an envelope of no known shape."""
    if response is None or _unwrapped(response) in _NOTHING:
        return []
    if said := response_in(response) or response_in(at(response, "messages")):
        return _usual_turns(said) or _turns(said)
    if calls := calls_written_in(_unwrapped(response)):
        return [Turn("assistant", ""), *calls]
    if isinstance(text := _unwrapped(response), str):
        return _turns([{"role": "assistant", "content": text}])
    if is_envelope(response):
        if (path := path_to_text([response], named_as_text=True, in_any_item=True)) is None:
            return []
        keys = listed(as_object(response), 8)
        raise BadRecord(f"its output is in no known shape. Its keys are {keys}, and the text may be in {quoted(path)}")
    return [Turn("assistant", storable.as_written(response))]


def asked_of_agent(node: PlacedSpan | None) -> list[Turn]:
    """Return the prompt, and any system prompt, that an agent or a whole trace took in."""
    try:
        request = node and input_of(node)
        turns, _ = request_turns(request)
    except BadRecord:
        return []
    arguments = as_object(at(request, "kwargs")) or as_object(request)
    asked = at(request, "args", "0") or first(arguments, *_ASKED_KEYS)
    return turns or (_turns([{"role": "user", "content": asked}]) if isinstance(asked, str) else [])


def answer_of_agent(node: PlacedSpan) -> list[Turn]:
    """Return the reply that an agent or a whole trace gave out, if it is text."""
    try:
        output = output_given(node)
        said = response_in(output) or request_in(output) or ()
        replies = [turn for turn in _turns(said) if turn.role == "assistant" and turn.text.strip()]
    except BadRecord:
        return []
    text = first(output, *_ANSWERED_KEYS) if isinstance(output, Mapping) else output
    is_text = isinstance(text, str) and text not in _NOTHING
    return replies[-1:] or (_turns([{"role": "assistant", "content": text}]) if is_text else [])


def tool_run(node: PlacedSpan) -> tuple[Turn, Turn | None]:
    """Return the call that a tool's span records, and its result if that is recorded."""
    sides = []
    for side in (input_of, output_given):
        try:
            sides.append(side(node))
        except CutShort as unparsed:
            # A tool may print anything.
            sides.append(str(unparsed))
    arguments, output = sides
    name = name_labelled(node.span, "tool_name") or node.conventions[0].name(node.span)
    call_id = labelled(node.span, "call_id")
    call = tool_call(name, at(arguments, "kwargs") or arguments, call_id)
    if output is None and not node.span.failed:
        return call, None
    output = _unwrapped(output)
    is_message = at(output, "type") == "tool" and at(output, "content")
    return call, tool_result(is_message or output_of(output), failed=node.span.failed, tool=name, call_id=call_id)


def _unwrapped(given: object) -> object:
    """Return what a tracer has wrapped as `{"output": ...}`. Any other value is returned as it is."""
    return at(given, "output") if as_object(given).keys() == {"output"} else given


def _usual_turns(said: list[ApiMessage]) -> list[Turn] | None:
    """Return the turns of messages of which none needs mending, or `None` for any others."""
    turns: list[Turn] = []
    for message in said:
        if (own := _REMEMBERED.turns_of(message)) is None:
            return None
        turns += own
    return turns


class _RememberedTurns:
    """The turns of the latest messages: each request repeats the request and the response before it."""

    def __init__(self) -> None:
        self._by_message: dict[bytes, list[Turn] | None] = {}
        self._bytes = 0

    def turns_of(self, message: ApiMessage) -> list[Turn] | None:
        """Return what `_turns_if_usual` does."""
        try:
            key = marshal.dumps(cast(Any, message), 2)
        except ValueError:
            return None
        if len(key) > _LARGEST_REMEMBERED:
            return _turns_if_usual(message)
        if (turns := self._by_message.get(key)) is None:
            if self._bytes > _REMEMBERED_BYTES:
                self._by_message, self._bytes = {}, 0
            turns = self._by_message[key] = _turns_if_usual(message)
            self._bytes += len(key)
        return turns


_REMEMBERED = _RememberedTurns()


def _turns_if_usual(message: ApiMessage) -> list[Turn] | None:
    is_usual = as_text(message.get("role")) in ROLES and not is_odd(message) and not _offers_a_tool(message)
    return _as_shown(turns_of(message)) if is_usual else None


def _offers_a_tool(message: ApiMessage) -> bool:
    """Return whether the message is a tool on offer, which Langfuse's LangChain handler lists as a result."""
    return message.get("role") == "tool" and bool(at(message, "content", "function"))


def _turns(said: Iterable[ApiMessage]) -> list[Turn]:
    return _as_shown(turns_in(said))


def _as_shown(turns: Iterable[Turn]) -> list[Turn]:
    return [turn._replace(text="") if is_placeholder(turn.text) else turn for turn in map(as_seen, turns)]
