"""Checks, by a table's first rows, that the column of messages holds messages, or finds one that does."""

from collections.abc import Callable, Collection, Mapping, Sequence

from traitgraph.errors import InputError
from traitgraph.readers.chats.envelopes import is_envelope, path_to_text
from traitgraph.readers.chats.providers import dialogue_in, response_in, turn_list
from traitgraph.readers.tables.columns import NoContentColumn
from traitgraph.readers.tables.layout import Layout
from traitgraph.readers.values.json_values import parsed
from traitgraph.readers.values.reading import Reading, listed, map_flag, quoted
from traitgraph.readers.values.storable import is_blank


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
    _notice_unused_chats(reading, layout.meta.keys() - layout.context.values(), column, rows)
    if not _mostly(rows, column, _is_unknown_json):
        return
    cells = [row[column] for row in rows if _is_unknown_json(row.get(column))]
    are_envelopes = _mostly(rows, column, lambda cell: _is_unknown_json(cell) and is_envelope(cell))
    path = path_to_text(cells, named_as_text=True) or (are_envelopes and path_to_text(cells))
    if are_envelopes and "content" not in reading.options.mapping:
        advice = (
            f"The text is probably at {map_flag('content', f'{column}.{path}')}"
            if path
            else "No key in them holds text"
        )
        raise NoContentColumn(
            f"{reading.source}: most values of {quoted(column)} are JSON envelopes or lists of turns, not replies. "
            f"{advice}. If the agent really answers so, pass {map_flag('content', column)}."
        )
    if path:
        reading.notice(
            f"most messages are JSON, and will be judged as they are. "
            f"If the reply is only the text inside, pass {map_flag('content', f'{column}.{path}')}"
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
    return bool(turn_list(cell) and dialogue_in(cell))


def _is_unknown_json(cell: object) -> bool:
    value = parsed(cell)
    return isinstance(value, list | Mapping) and not (response_in(value) or turn_list(value) or dialogue_in(value))


def _mostly(
    rows: Sequence[Mapping[str, object]], column: str, holds: Callable[[object], object], share: float = 0.5
) -> bool:
    cells = [row[column] for row in rows if not is_blank(row.get(column))]
    return sum(bool(holds(cell)) for cell in cells) > share * len(cells)
