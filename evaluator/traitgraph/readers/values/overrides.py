"""Applies to each message what the options say of all of them: `--set`, `--map case` and `--no-context`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from traitgraph.errors import InputError
from traitgraph.message import Message, MetaValue, MissingReply
from traitgraph.readers.values import numerals, storable
from traitgraph.readers.values.options import ReadOptions
from traitgraph.readers.values.reading import BadRecord, Reading
from traitgraph.readers.values.trials import case_name, usual_case
from traitgraph.rubric.model import META_PART

MessageOrGap = TypeVar("MessageOrGap", Message, MissingReply)

_NAMED_FOR_TOOLS = re.compile(r"evidence|(?:tool|function)(?:call|result|output|response)s?|observations?")
_HOLDS_A_TOOLS_TURN = re.compile(
    r"""(?:role|from)\\*["']: ?\\*["'](?:tool|function|ipython|observation)"""
    r"""|type\\*["']: ?\\*["'](?:tool\b|\w*tool[_-]result|\w+_call_(?:output|response))"""
    r"""|(?:function_?[rR]esponse|toolResult)\\*["']:"""
)


def meta_to_set(options: ReadOptions) -> dict[str, MetaValue]:
    """Return the meta that `--set` gives, named and typed as a column of a CSV file would be."""
    given = {key.removeprefix(META_PART): value for key, value in options.set.items() if key.startswith(META_PART)}
    try:
        named = storable.meta(given)
    except BadRecord as error:
        raise InputError(f"--set: {error}.") from None
    return {name: numerals.typed_meta(name, value, decimal_comma=False) for name, value in named.items()}


def as_asked(reading: Reading, message: Message, meta: dict[str, MetaValue]) -> Message:
    """Return the message with this meta in place of its own, and without context or tools' output if none is wanted."""
    if reading.options.no_context:
        return replace(message, context=None, evidence=None, meta=meta_as_asked(reading, message.meta, meta))
    return replace(message, meta=meta_as_asked(reading, message.meta, meta)) if meta else message


def with_case(reading: Reading, item: MessageOrGap) -> MessageOrGap:
    """Return a message or a gap with the case that its columns name, unless its reader has found one."""
    column, case = reading.options.mapping.get("case"), item.case
    if column is None:
        case = case or usual_case(item.meta)
    elif not column:
        case = None
    elif (name := storable.snake_case(column).removeprefix(storable.META_PREFIX)) in item.meta:
        case = case_name(item.meta[name])
        reading.roles_filled.add("case")
    return item if case == item.case else replace(item, case=case)


def meta_as_asked(reading: Reading, own: Mapping[str, MetaValue], given: dict[str, MetaValue]) -> dict[str, MetaValue]:
    """Return the file's own meta with the given in its place, and without tools' output if no context is wanted."""
    kept = {}
    for name, value in own.items():
        if given.get(name, value) != value:
            reading.notice(f"--set {META_PART}{name} replaces the file's own {storable.META_PREFIX}{name}")
        elif reading.options.no_context and is_tool_output(name, value):
            reading.notice(f"--no-context leaves out {storable.META_PREFIX}{name} where it holds what tools gave")
        else:
            kept[name] = value
    return kept | given


def is_tool_output(name: str, value: MetaValue) -> bool:
    """Say whether a column holds what tools gave, going by its name or by the turns in it."""
    return isinstance(value, str) and bool(
        _NAMED_FOR_TOOLS.fullmatch(storable.plain(name)) or _HOLDS_A_TOOLS_TURN.search(value)
    )
