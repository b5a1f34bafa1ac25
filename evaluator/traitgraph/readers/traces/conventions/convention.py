"""What a convention says of a span, and the two ways in which attributes hold lists of messages."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from traitgraph.readers.traces.span import Span
from traitgraph.readers.values import limits
from traitgraph.readers.values.json_values import parsed, python_literal
from traitgraph.readers.values.reading import BadRecord

SpanKind: TypeAlias = Literal["model_call", "tool", "agent", "chain", "check"]
"""A `chain` is any step of the application's own. A `check` is a guardrail or an evaluator."""

_KINDS: Mapping[str, SpanKind] = {
    **dict.fromkeys(("llm", "chat_model", "generation"), "model_call"),
    **dict.fromkeys(("chain", "span", "workflow", "task"), "chain"),
    **dict.fromkeys(("guardrail", "evaluator"), "check"),
    "tool": "tool",
    "agent": "agent",
}
_PLACEHOLDERS = ("__REDACTED__", "<elided>")
_OPENS_MESSAGES = re.compile(
    r"""\s*\[*\s*\{\s*["'](?=.{0,600}?(?:\b(?:role|choices|parts|generations|messages|object|content)["']\s*:))""",
    re.DOTALL,
)


class CutShort(BadRecord):
    """An error that holds an attribute whose JSON does not parse, as happens when a length limit cuts it."""


@dataclass(frozen=True, kw_only=True)
class Convention:
    """The attributes in which one instrumentation records what happened."""

    kind: Callable[[Span], SpanKind | None]
    """What the span did, or `None` if this convention does not say."""
    input: Callable[[Span], object]
    output: Callable[[Span], object]
    """For a model call, like `input`: any shape that `chats.providers` knows, or bare text."""
    how_to_record_text: str
    name: Callable[[Span], object] = lambda span: span.name
    """What a tool is called, where none of the labels says."""
    tool_name: tuple[str, ...] = ()
    call_id: tuple[str, ...] = ()
    """On a tool's span, the id that the model gave its call."""
    tool_definitions: tuple[str, ...] = ()
    agent: tuple[str, ...] = ()
    conversation: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    version: tuple[str, ...] = ()
    response_id: tuple[str, ...] = ()
    input_tokens: tuple[str, ...] = ()
    output_tokens: tuple[str, ...] = ()
    usage: tuple[str, ...] = ()
    """Attributes that hold both counts of tokens, as JSON."""


def kind_named(word: object) -> SpanKind | None:
    """Return the kind that a convention's own word for it stands for."""
    return _KINDS.get(word.strip(' "').lower()) if isinstance(word, str) else None


def decoded(value: object) -> object:
    """Return what an attribute holds, out of any strings of JSON around it. A placeholder holds nothing.

    Raises `CutShort` for a text that starts as a list of messages or a response, and is not whole.
    """
    if not isinstance(value, str):
        return value
    for _ in range(3):
        if not isinstance(value, str) or not value.startswith('"'):
            break
        try:
            value = json.loads(value, strict=False)
        except ValueError:
            break
    value = parsed(value)
    if isinstance(value, str) and _OPENS_MESSAGES.match(value) and isinstance(value := python_literal(value), str):
        raise CutShort(value)
    return None if is_placeholder(value) else value


def json_attribute(span: Span, *names: str) -> object:
    """Return an attribute that must be JSON. Raises `CutShort` if it is not."""
    value = decoded(span.get(*names))
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        raise CutShort(value)
    return value


def is_placeholder(value: object) -> bool:
    """Return whether the value is what an instrumentation writes in place of text that it hides."""
    return isinstance(value, str) and len(value) < 20 and value.strip() in _PLACEHOLDERS


def holds_placeholder(value: object) -> bool:
    """Return whether an instrumentation has hidden text anywhere in the value."""
    return any(placeholder in str(value) for placeholder in _PLACEHOLDERS)


def unflattened(attributes: Mapping[str, object], prefix: str) -> list[Any]:
    """Return the list that attributes such as `prefix.0.content` and `prefix.10.role` spell out, in numerical order."""
    items: dict[int, dict[str, object]] = {}
    start = f"{prefix}."
    for name, value in attributes.items():
        if name.startswith(start) and len(name) < limits.NAME_BYTES:
            index, _, key = name.removeprefix(start).partition(".")
            if index.isdecimal():
                items.setdefault(int(index), {})[key] = value
    return [items[index] for index in sorted(items)]
