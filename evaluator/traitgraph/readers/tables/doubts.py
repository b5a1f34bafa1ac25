"""Refuses a table whose rows would be read as replies, though its first rows show that some are not."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.nested import holds_conversation
from traitgraph.readers.chats.speakers import voice_in
from traitgraph.readers.chats.transcripts import labelled_turns
from traitgraph.readers.tables.columns import (
    NoContentColumn,
    columns_spoken_by,
    content_flag,
    holds_sentences,
    is_anyones_text,
)
from traitgraph.readers.tables.layout import Layout
from traitgraph.readers.values.json_values import as_text, objects, parsed
from traitgraph.readers.values.reading import Reading, listed, map_flag, quoted
from traitgraph.readers.values.storable import is_blank, plain, snake_case

_Rows = Sequence[Mapping[str, object]]
_NAMES_A_KIND = re.compile(r".*(?:type|kind|event)|(?:node|step)(?:name)?|role|actor")
_NOT_THE_AGENTS = re.compile(r"(?:user|human|tool|api)_(?:\w+_)?(?:feedback|input|message|req|call|result)(?:_|\Z)")
_SPEAKERS = ("speaker", "sender", "from", "who", "role")
_ANY_AGENT = {"assistant", "bot", "chatbot", "ai", "agent"}
_TWO_SIDES = [
    set(sides.split("/"))
    for sides in [
        "question/answer",
        "q/a",
        "input/output",
        "prompt/response",
        "prompt/completion",
        "query/response",
        "request/response",
        "sent/received",
        "in/out",
    ]
]
_LABELLED_CHARACTERS = 2000
_NAMES_A_REPLY = re.compile(r"(?:final|last|system|server|app|rag)(?:answer|response|reply|output)")
_NAMES_A_HISTORY = re.compile(r"history|context|previous|prior|prompt|input")


def refuse_doubtful(reading: Reading, layouts: Sequence[Layout], rows: _Rows) -> None:
    """Raise an error that says what is in doubt, and which flag settles it. `layouts` are those of the rows."""
    roles = {role: column for layout in reversed(layouts) for role, column in layout.roles.items()}
    content, prompt, mapping = roles.get("content"), roles.get("prompt"), reading.options.mapping
    if content is None or layouts[0].exported:
        return
    is_bare = prompt is None and is_anyones_text(content)
    doubt = None
    if "speaker" not in mapping:
        doubt = _other_speakers(rows, is_bare=is_bare) or (_labelled_rows(rows, content) if is_bare else None)
    if prompt and not mapping.keys() & {"content", "prompt"}:
        doubt = doubt or _prompts_apart(rows, content, prompt)
    if is_bare and not mapping.keys() & {"content", "history"}:
        doubt = doubt or _reply_elsewhere(rows, content) or _turns_beside(rows, content)
    if doubt:
        raise NoContentColumn(f"{reading.source}: {doubt}.")


def _other_speakers(rows: _Rows, *, is_bare: bool) -> str | None:
    """Return the doubt about a column that marks some rows as a user's or a tool's, though it names no roles."""
    types = {as_text(row.get("type")) for row in rows}
    for column in dict.fromkeys(column for row in rows for column in row):
        values = [str(cell)[:100] for row in rows if isinstance(cell := row.get(column), str | int) and cell != ""]
        # In `{"type": "say", "say": "text"}`, the kind is under the key that `type` names.
        holds_kinds = column in types or bool(_NAMES_A_KIND.fullmatch(plain(column)))
        if (holds_kinds and _has_tools(column, values)) or (is_bare and _has_people(column, values, holds_kinds)):
            return (
                f"{quoted(column)} has {listed(dict.fromkeys(values), 6)}, so some rows may be a user's or a tool's. "
                'Save the replies alone, or add a column that says "user", "assistant" or "tool". '
                "If every row is a reply, pass --map speaker="
            )
    return None


def _has_tools(column: str, values: Sequence[str]) -> bool:
    # With no agent beside it, "tool" is as likely a kind of task.
    voices = {value.lower(): voice_in(column, value) for value in values}
    has_results = any("tool" in value and voice == "tool_result" for value, voice in voices.items())
    return has_results and "assistant" in voices.values()


def _has_people(column: str, values: Sequence[str], holds_kinds: bool) -> bool:
    words = {value.strip().lower() for value in values}
    if plain(column) in _SPEAKERS:
        # Beside one who is only called "bot", a name is probably a person's.
        has_names = not all(voice_in(column, value) for value in values)
        if plain(column) == "role":
            # Unless they take turns, these are job titles.
            has_names = has_names and len(words) == 2 and len(list(groupby(values))) == len(values) > 3
        if words == {"0", "1"} or (has_names and words & _ANY_AGENT):
            return True
    is_marked = any(_NOT_THE_AGENTS.match(snake_case(value)) for value in values if holds_kinds)
    return is_marked or any(words >= sides for sides in _TWO_SIDES)


def _labelled_rows(rows: _Rows, content: str) -> str | None:
    """Return the doubt about texts that each open with a speaker's label, as the lines of a transcript do."""
    texts = (labelled_turns(as_text(row.get(content))[:_LABELLED_CHARACTERS]) for row in rows)
    if not {"user", "assistant"} <= {said[0]["role"] for opening, said in texts if not opening and len(said) == 1}:
        return None
    return (
        "some rows open with a user's label, and others with an agent's. Save them as the lines of a .txt file. "
        "If every row is a reply, pass --map speaker="
    )


def _prompts_apart(rows: _Rows, content: str, prompt: str) -> str | None:
    filled = [(not is_blank(row.get(prompt)), not is_blank(row.get(content))) for row in rows]
    if (True, True) in filled or (False, True) not in filled or filled[0] != (True, False):
        return None
    return (
        f"no row has both {quoted(prompt)} and {quoted(content)}, so the replies would have no prompts. Put each "
        "prompt in its reply's row, or add a column that says who spoke. To read them as they are, pass --map prompt="
    )


def _reply_elsewhere(rows: _Rows, content: str) -> str | None:
    named = (column for column in rows[0] if _NAMES_A_REPLY.fullmatch(plain(column)) and holds_sentences(rows, column))
    if not (columns := [*columns_spoken_by("assistant", rows), *named]):
        return None
    return (
        f"the replies could be in {quoted(content)} or in {quoted(columns[0])}. Choose one, as in "
        f"{map_flag('prompt', content)} {content_flag(columns[0], rows)}"
    )


def _turns_beside(rows: _Rows, content: str) -> str | None:
    """Return the doubt about a text beside a conversation, which may be its summary as well as its next reply."""
    for column in dict.fromkeys(column for row in rows for column in row):
        if column == content or _NAMES_A_HISTORY.search(plain(column)):
            continue
        lists = [row for row in rows if isinstance(parsed(row.get(column)), list)]
        beside = [row for row in lists if holds_conversation(row[column], {}) and not _ends_with(row, column, content)]
        if len(beside) * 2 > len(rows) and not holds_conversation({content: beside[0].get(content)}, {}):
            return (
                f"{quoted(column)} holds conversations, and {quoted(content)} may only describe them. To read their "
                f"replies, pass {map_flag('content', column)}. If {quoted(content)} is the reply that follows them, "
                f"pass {map_flag('history', column)}"
            )
    return None


def _ends_with(row: Mapping[str, object], column: str, content: str) -> bool:
    """Return whether the row's text is that of the last of its turns."""
    last = objects(parsed(row[column]))[-1:]
    return any(text_of(value) == row.get(content) for turn in last for value in turn.values())
