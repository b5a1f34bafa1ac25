"""Checks, by a table's first rows, that the column of messages holds messages, or finds one that does."""

from collections.abc import Callable, Collection, Mapping, Sequence

from traitgraph.errors import InputError
from traitgraph.readers.chats.envelopes import is_envelope, path_to_text
from traitgraph.readers.chats.eval_rows import is_eval_row
from traitgraph.readers.chats.nested import holds_conversation, is_tree
from traitgraph.readers.chats.providers import api_message, dialogue_in, response_in, turn_list
from traitgraph.readers.tables.columns import (
    NoContentColumn,
    columns_spoken_by,
    content_column,
    content_flag,
    has_prompt,
)
from traitgraph.readers.tables.layout import Layout
from traitgraph.readers.values.json_values import as_object, parsed
from traitgraph.readers.values.reading import Reading, UnknownFormat, listed, map_flag, quoted
from traitgraph.readers.values.storable import is_blank, plain

_ROWS_SEARCHED = 20
_RATINGS = {"score", "value", "rating"}
_RATED = {"traceid", "observationid", "runid", "spanid"}


def content_by_values(source: str, rows: Sequence[Mapping[str, object]]) -> str | None:
    """Return the column that holds providers' responses, or else conversations, whatever it is called."""
    columns = dict.fromkeys(column for row in rows for column in row)
    for holds in (response_in, dialogue_in):
        found = [column for column in columns if _mostly(rows, column, holds, share=0.25)]
        if len(found) > 1:
            raise InputError(
                f"{source}: the messages could be in any of {listed(found)}. "
                f"Choose one, as in {map_flag('content', found[0])}."
            )
        if found:
            return found[0]
    return None


def holds_nested(rows: Sequence[Mapping[str, object]], mapping: Mapping[str, str]) -> bool:
    """Return whether the rows hold conversations that no one cell gives as a table's cell would."""
    columns = dict.fromkeys(column for row in rows for column in row)
    content = content_column(columns, mapping)
    if "content" not in mapping and content is None and any(map(is_eval_row, rows)):
        return True
    cells = [content] if content else [] if "content" in mapping else columns
    if "speaker" not in mapping and any(_mostly(rows, column, _is_known_wrapping, share=0.25) for column in cells):
        return False
    if content and not is_tree(rows):
        # Beside a column of replies, a list of turns is only their history.
        is_logged_call = "content" not in mapping and _mostly(rows, content, _wraps_response)
        # A reply to a prompt may well be a dialogue that the agent wrote.
        holds_turns = not has_prompt(columns, mapping) and _mostly(
            rows, content, lambda cell: holds_conversation({content: cell}, mapping)
        )
        if not (is_logged_call or holds_turns):
            return False
    return any(holds_conversation(row, mapping) for row in rows[:_ROWS_SEARCHED])


def _is_known_wrapping(cell: object) -> bool:
    if said := dialogue_in(cell):
        return all("role" in turn or api_message(turn) for turn in said)
    return bool(response_in(cell)) and not holds_conversation(cell, {})


def _wraps_response(cell: object) -> bool:
    return any(map(response_in, as_object(parsed(cell)).values())) and is_envelope(cell)


def holds_wrapped(layout: Layout, rows: Sequence[Mapping[str, object]]) -> bool:
    """Return whether the column of messages holds conversations or responses, and not only a reply that quotes one."""
    column = layout.roles.get("content")
    return column is not None and _mostly(rows, column, lambda cell: dialogue_in(cell) or response_in(cell))


def guard_content(reading: Reading, layout: Layout, rows: Sequence[Mapping[str, object]]) -> None:
    """Raise an error if most messages would be JSON envelopes, and give notice of lesser doubts.

    A column that the user named is never refused: an agent may really answer in such JSON.
    """
    column = layout.roles.get("content")
    if column is None or layout.exported:
        return
    names = {plain(name) for name in rows[0]}
    if plain(column) == "comment" and names & _RATINGS and names & _RATED and "content" not in reading.options.mapping:
        raise UnknownFormat(
            f"{reading.source} holds ratings of traces, and a rater's comment is no reply. "
            f"To score the comments all the same, pass {map_flag('content', column)}."
        )
    _notice_unused_chats(reading, layout.meta.keys() - layout.context.values(), column, rows)
    if "prompt" not in layout.roles and "prompt" not in reading.options.mapping:
        for asked in [each for each in columns_spoken_by("user", rows) if each != column][:1]:
            reading.notice(
                f"the messages have no prompts. If {quoted(asked)} has them, pass {map_flag('prompt', asked)}"
            )
    if not _mostly(rows, column, _is_unknown_json):
        return
    cells = [row[column] for row in rows if _is_unknown_json(row.get(column))]
    are_envelopes = _mostly(rows, column, lambda cell: _is_unknown_json(cell) and is_envelope(cell))
    path = path_to_text(cells, named_as_text=True) or (are_envelopes and path_to_text(cells))
    if are_envelopes and "content" not in reading.options.mapping:
        advice = (
            f"The text is probably at {content_flag(f'{column}.{path}', rows)}" if path else "No key in them holds text"
        )
        raise NoContentColumn(
            f"{reading.source}: most values of {quoted(column)} are JSON envelopes or lists of turns, not replies. "
            f"{advice}. If the agent really answers so, pass {map_flag('content', column)}."
        )
    if path:
        reading.notice(
            f"most messages are JSON, and will be judged as they are. "
            f"If the reply is only the text inside, pass {content_flag(f'{column}.{path}', rows)}"
        )
    elif are_envelopes:
        reading.notice("most messages are JSON envelopes with no text in them, and will be judged as they are")


def _notice_unused_chats(
    reading: Reading, unused: Collection[str], content: str, rows: Sequence[Mapping[str, object]]
) -> None:
    if {"content", "history"} & reading.options.mapping.keys() or _mostly(rows, content, dialogue_in):
        return
    if column := next((column for column in sorted(unused) if _mostly(rows, column, _is_listed_dialogue)), None):
        reading.notice(
            f"the messages are taken from {quoted(content)}, but {quoted(column)} holds lists of turns. "
            f"{map_flag('history', column)} makes them the history, and {map_flag('content', column)} the messages"
        )


def _is_listed_dialogue(cell: object) -> bool:
    return isinstance(parsed(cell), list) and holds_conversation(cell, {})


def _is_unknown_json(cell: object) -> bool:
    value = parsed(cell)
    return isinstance(value, list | Mapping) and not (response_in(value) or turn_list(value) or dialogue_in(value))


def _mostly(
    rows: Sequence[Mapping[str, object]], column: str, holds: Callable[[object], object], share: float = 0.5
) -> bool:
    cells = [row[column] for row in rows if not is_blank(row.get(column))]
    return sum(bool(holds(cell)) for cell in cells) > share * len(cells)
