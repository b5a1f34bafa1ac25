"""Reads a conversation out of its last message: all of its turns, and which tools it called with what result.

Calls after the last reply count too. A result opens like an error if it starts with words such as `Error:` or
`ValueError:`, with a traceback, or with JSON whose first key is a filled `error`.
"""

import json
import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from traitgraph.context import ContextTurn, backwards, in_order
from traitgraph.message import Message

_LONGEST_NAME = 200
# A name may have spaces, as a span's does, but that shows only where JSON follows it.
_NAME_AND_ARGUMENTS = re.compile(r'([\w.:/-]+(?: [\w.:/-]+){0,5}(?= \{["}])|[^\s\[{]+(?!\S)) ?(.*)', re.DOTALL)
_NAME_IN_JSON = re.compile(r'\[?\s*\{\s*"name":\s*"([^"\\]+)",\s*"(?:arguments|parameters|args)":')
_STARTS_A_CALL = re.compile(r"\n(?=[\w.:/-]+ \{)")
_IS_ONE_CALL = re.compile(r"[\w.:/-]+ \{.*\}", re.DOTALL)
_SAYS_IT_FAILED = re.compile(
    r"(?i:error|exception)(?::|!|\Z)|[A-Z]\w*(?:Error|Exception)[:(]|Error (?:executing|calling|invoking|running) "
    r"|An error occurred while running the tool|Traceback \(most recent call last\)|<tool_use_error>"
    r"""|\{\s*["'](?:error["']:\s*(?:["'][^"']|\{\s*["']|[tT]rue)|status["']:\s*["']error["']"""
    r"""|(?:ok|success)["']:\s*[fF]alse)"""
)


class ToolCall(NamedTuple):
    """What a call's text says. The tool is `None` where the text does not name one."""

    tool: str | None
    arguments: str


def tool_call_in(turn: ContextTurn) -> ToolCall:
    """Return the tool that a call names, and its arguments as the source wrote them."""
    text = turn.text
    if turn.tool and (text == turn.tool or text.startswith(f"{turn.tool} ")):
        call = ToolCall(turn.tool, text[len(turn.tool) + 1 :])
    elif in_json := _NAME_IN_JSON.match(text):
        call = ToolCall(in_json[1], text[in_json.end() :].strip().removesuffix("}").strip())
    elif named := _NAME_AND_ARGUMENTS.fullmatch(text):
        call = ToolCall(named[1], named[2])
    else:
        call = ToolCall(None, text)
    return call if len(call.tool or "") <= _LONGEST_NAME else ToolCall(None, text)


def has_failed(result: ContextTurn) -> bool:
    """Say whether a tool's result is an error: its source marked it as one, or it opens like one."""
    return bool(_SAYS_IT_FAILED.match(result.text))


def calls_by_result(turns: Sequence[ContextTurn]) -> dict[int, int]:
    """Return, for the index of each result among the turns, the index of the call that it answers.

    Where the source did not say, results answer the latest calls in their order.
    """
    pairs: dict[int, int] = {}
    waiting: deque[int] = deque()
    for at, turn in enumerate(turns):
        if turn.kind == "tool_call":
            if at and turns[at - 1].kind != "tool_call":
                waiting.clear()
            waiting.append(at)
        elif turn.kind == "tool_result":
            said = at - (turn.turns_since_call or 0)
            if said >= 0 and turns[said].kind == "tool_call":
                pairs[at] = said
                with suppress(ValueError):
                    waiting.remove(said)
            elif waiting:
                pairs[at] = waiting.popleft()
    return pairs


class Transcript(NamedTuple):
    """All the turns of a branch of a conversation. A turn's position is its index plus one."""

    turns: list[ContextTurn]
    own: range
    """The indexes of the turns that the last message stands for. Those before it include its prompt."""


def transcript_of(last: Message) -> Transcript:
    """Return the turns before a message, the message as a turn, and the turns after it."""
    latest = last.context.before if last.context else None
    after = in_order(last.context.after) if last.context else []
    if last.prompt and not _holds_prompt(latest, last.prompt):
        latest = ContextTurn("user", last.prompt, latest)
    start = latest.depth if latest else 0
    calls = _STARTS_A_CALL.split(last.content)
    if (after and after[0].kind == "tool_result") or (not after and all(map(_is_a_call, calls))):
        # It was read under `--actions`.
        for call in calls:
            latest = ContextTurn("tool_call", call, latest)
    else:
        latest = ContextTurn("assistant", last.content, latest)
    turns = in_order(latest)
    return Transcript([*turns, *after], range(start, len(turns)))


def _holds_prompt(latest: ContextTurn | None, prompt: str) -> bool:
    """Say whether a chain has the prompt in it, which that of a table's row has not."""
    asked = next((turn.text for turn in backwards(latest) if turn.kind == "user"), None)
    if latest is None or asked is None:
        return False
    return prompt == asked or prompt.endswith(f"\n\n{asked}") or (latest.kind != "assistant" and prompt in asked)


def _is_a_call(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return bool(_IS_ONE_CALL.fullmatch(text)) and isinstance(json.loads(text.partition(" ")[2]), dict)
    return False
