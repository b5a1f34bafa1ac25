"""Refuses a table whose rows would be read as replies, though its first rows show that some are not."""

import re
from collections.abc import Iterator, Mapping, Sequence

from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.nested import holds_conversation
from traitgraph.readers.chats.speakers import voice_in
from traitgraph.readers.tables.columns import NoContentColumn, columns_spoken_by, content_flag, is_anyones_text
from traitgraph.readers.tables.layout import Layout
from traitgraph.readers.values.json_values import as_text, objects, parsed
from traitgraph.readers.values.reading import Reading, listed, map_flag, quoted
from traitgraph.readers.values.storable import is_blank, plain, snake_case

_Rows = Sequence[Mapping[str, object]]
_NAMES_A_KIND = re.compile(r".*(?:type|kind|event)|(?:node|step)(?:name)?|role|actor")
_NOT_THE_AGENTS = re.compile(r"(?:user|human|tool|api)_(?:\w+_)?(?:feedback|input|message|req|call|result)(?:_|\Z)")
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
        doubt = _other_kinds_of_row(rows, is_bare=is_bare)
    if prompt and not mapping.keys() & {"content", "prompt"}:
        doubt = doubt or _prompts_apart(rows, content, prompt)
    if is_bare and not mapping.keys() & {"content", "history"}:
        doubt = doubt or _reply_elsewhere(rows, content) or _turns_beside(rows, content)
    if doubt:
        raise NoContentColumn(f"{reading.source}: {doubt}.")


def _other_kinds_of_row(rows: _Rows, *, is_bare: bool) -> str | None:
    for column in _columns_of_kinds(rows):
        kinds = list(dict.fromkeys(kind for row in rows if (kind := as_text(row.get(column))[:100])))
        # Beside a prompt, "tool" alone is as likely a kind of task.
        has_tools = "assistant" in (voice_in(column, kind) for kind in kinds) and any(
            "tool" in kind.lower() and voice_in(column, kind) == "tool_result" for kind in kinds
        )
        if has_tools or (is_bare and any(_NOT_THE_AGENTS.match(snake_case(kind)) for kind in kinds)):
            return (
                f"{quoted(column)} has {listed(kinds, 6)}, so some rows seem to be a tool's or a user's, and no "
                "replies. Save the agent's replies alone. If every row is a reply, pass --map speaker="
            )
    return None


def _columns_of_kinds(rows: _Rows) -> Iterator[str]:
    """Yield the columns that say what a row is: by their name, or as a row's `type` names them."""
    types = {as_text(row.get("type")) for row in rows}
    columns = dict.fromkeys(column for row in rows for column in row)
    return (column for column in columns if column in types or _NAMES_A_KIND.fullmatch(plain(column)))


def _prompts_apart(rows: _Rows, content: str, prompt: str) -> str | None:
    filled = [(not is_blank(row.get(prompt)), not is_blank(row.get(content))) for row in rows]
    if (True, True) in filled or (False, True) not in filled or filled[0] != (True, False):
        return None
    return (
        f"no row has both {quoted(prompt)} and {quoted(content)}, so the replies would have no prompts. Put each "
        "prompt in its reply's row, or add a column that says who spoke. To read them as they are, pass --map prompt="
    )


def _reply_elsewhere(rows: _Rows, content: str) -> str | None:
    if not (columns := columns_spoken_by("assistant", rows)):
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
