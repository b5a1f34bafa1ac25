"""Reads what other agents did out of a request: after a hand-off, Google ADK retells it in turns of the user's."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from traitgraph.context import ContextTurn, backwards
from traitgraph.readers.chats.turns import Turn, tool_call, tool_result
from traitgraph.readers.values.json_values import parsed, python_literal

_OPENING = "For context:"
_HEAD = r"\[[^\]\n]{1,200}\] (?:said|thought|called tool `[^`\n]+` with parameters|`[^`\n]+` tool returned result):"
_PREAMBLE = re.compile(rf"{_OPENING}(?: below is a transcript of what another agent did[^\[\n]*)?\n*(?={_HEAD})")
_PART = re.compile(
    rf"(?P<head>{_HEAD})\s*(?:<<<BEGIN_QUOTED_AGENT_CONTENT>>>(?P<quoted>.*?)(?:<<<END_QUOTED_AGENT_CONTENT>>>\s*|\Z)"
    rf"|(?P<bare>.*?)(?:\n(?={_HEAD})|\Z))",
    re.DOTALL,
)


def as_they_happened(request: list[Turn]) -> list[Turn]:
    """Return a request's turns, with those that retell another agent's as its replies, calls and results."""
    turns: list[Turn] = []
    for turn in request:
        if turn.role == "user" and turn.text.startswith(_OPENING) and (retold := _retold_in(turn.text)):
            turns += retold
        else:
            turns.append(turn)
    return turns


def lacks_retold_replies(history: ContextTurn | None, request: Sequence[Turn]) -> bool:
    """Return whether the request retells a reply that is not in the history, as after agents ran side by side."""
    since_prompt = takewhile(lambda turn: turn.role != "user", reversed(request))
    retold = {turn.text for turn in since_prompt if turn.is_recalled and turn.text}
    return bool(retold and retold - {turn.text.strip() for turn in backwards(history)})


def _retold_in(text: str) -> list[Turn]:
    """Return the turns that a text retells, or none unless all of it is in the framework's form."""
    if not (preamble := _PREAMBLE.match(text)):
        return []
    parts, at = [], preamble.end()
    while part := _PART.match(text, at):
        parts.append((part["head"].partition("] ")[2], (part["quoted"] or part["bare"] or "").strip()))
        at = part.end()
    return list(_turns(parts)) if at == len(text) else []


def _turns(parts: Sequence[tuple[str, str]]) -> Iterator[Turn]:
    if not all(head.startswith("`") for head, _ in parts):
        yield Turn("assistant", "\n\n".join(body for head, body in parts if head == "said:"), is_recalled=True)
    for head, body in parts:
        if "`" in head:
            value = python_literal(value) if isinstance(value := parsed(body), str) else value
            name = head.split("`")[1]
            yield tool_result(value, tool=name) if head.startswith("`") else tool_call(name, value)
