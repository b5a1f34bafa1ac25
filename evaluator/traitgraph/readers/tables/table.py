"""From rows to messages, whichever kind of file the rows came from."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import TypeAlias

from traitgraph.errors import InputError
from traitgraph.message import Message, MetaValue
from traitgraph.readers.chats import chat_messages, nested
from traitgraph.readers.chats.cells import calls_in, is_bare_text, prompt_text, reply_text
from traitgraph.readers.chats.providers import request_in, response_field, response_in, turn_list
from traitgraph.readers.chats.row_context import NO_CONTEXT, context_of_row
from traitgraph.readers.chats.thinking import notice_stray_tag
from traitgraph.readers.chats.turn_shapes import TurnShape
from traitgraph.readers.chats.turns import agent_name, error_text
from traitgraph.readers.tables.chat_log import ChatLog, refuse_newest_first, shape_of_rows
from traitgraph.readers.tables.columns import has_content, require_columns, roles_by_speakers, with_mapped_paths
from traitgraph.readers.tables.content import content_by_values, guard_content, holds_nested, holds_wrapped
from traitgraph.readers.tables.dialogue_cell import replies_in_cell, turns_in_cell
from traitgraph.readers.tables.doubts import refuse_doubtful
from traitgraph.readers.tables.export import exported_gap, exported_message, under_its_agent
from traitgraph.readers.tables.exported_context import ContextReader
from traitgraph.readers.tables.layout import EXPORT_CONTEXT, EXPORT_GAP, EXPORT_ID, META_PREFIX, Cells, Layout, lay_out
from traitgraph.readers.values import dates, ids, numerals, storable
from traitgraph.readers.values.json_values import as_object, parsed
from traitgraph.readers.values.reading import (
    BadRecord,
    MessageOrRejection,
    Reading,
    Record,
    Rejected,
    UnknownFormat,
    listed,
    quoted,
)
from traitgraph.readers.values.trials import case_name, epoch_in, trial_in
from traitgraph.redaction import value_without_secrets

RecordSource: TypeAlias = Callable[[], Iterator[Record | Rejected]]
"""Gives a file's records from the first, each time it is called."""

RowReader: TypeAlias = Callable[[Reading, RecordSource, Cells], Iterator[MessageOrRejection]]
"""Reads the rows of a grid, which are usually a table of messages but may be spans."""

TableRow: TypeAlias = Mapping[str, object]

_SAMPLE_RECORDS = 100
_SAMPLE_CHARACTERS = 5_000_000
# Bounds on what is remembered from row to row, so that memory does not depend on the size of the file.
_OPEN_CONVERSATIONS = 100_000
_LAYOUTS = 1000
_WATCHED_COLUMNS = 1000


def split_sample(records: Iterator[Record | Rejected]) -> tuple[list[Record | Rejected], Iterator[Record | Rejected]]:
    """Return the first few records, to tell what the file is, and the rest."""
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += _size(record.value) if isinstance(record, Record) else 0
        if len(sample) == _SAMPLE_RECORDS or size > _SAMPLE_CHARACTERS:
            break
    return sample, records


def _size(value: object, depth: int = 8) -> int:
    if isinstance(value, dict | list) and depth:
        return 50 + sum(_size(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value))
    return 50 + (len(value) if isinstance(value, str) else 0)


def read_table(
    reading: Reading, records: Iterator[Record | Rejected], again: RecordSource | None, cells: Cells = "typed"
) -> Iterator[MessageOrRejection]:
    """Yield the messages in a table's rows, and a `Rejected` for each bad row.

    `again` gives the same records once more, for when only a later row can tell how dates are written.
    """
    sample, rest = split_sample(records)
    mapping = reading.options.mapping
    found: dict[str, str] = {}
    wrapping = None
    rows = [_row(each.value, mapping) for each in sample if isinstance(each, Record) and as_object(each.value)]
    is_export = any(EXPORT_ID in row for row in rows)
    shape = None if is_export or not rows or nested.is_tree(rows) else shape_of_rows(reading, rows)
    if not (is_export or shape) and holds_nested(rows, mapping):
        yield from _read_nested(reading, chain(sample, rest), is_alone=len(sample) == 1)
        return
    if shape and not any(mapping.values()):
        refuse_newest_first(reading, shape, rows)
    elif rows:
        columns = dict.fromkeys(column for row in rows for column in row)
        if not shape and "content" not in mapping and not has_content(columns, mapping):
            wrapping = content_by_values(reading.source, rows)
            found = {"content": wrapping} if wrapping else roles_by_speakers(rows)
        noun = "key" if cells == "typed" else "column"
        require_columns(reading.source, columns, {**found, **mapping}, noun, rows, needs_content=shape is None)
    elif stray := [record for record in sample if isinstance(record, Record) and record.value != {}]:
        raise UnknownFormat(
            f"{reading.source}, {stray[0].where}: expected objects with named keys, found {quoted(stray[0].value)}."
        )
    table = _Table(reading, rows, again or (lambda: iter(sample)), cells, found, wrapping, shape)
    for record in chain(sample, rest):
        if isinstance(record, Rejected):
            yield record
            continue
        try:
            yield from table.read(record)
        except BadRecord as error:
            yield reading.reject(record.where, error)
    yield from table.close()


def _read_nested(
    reading: Reading, records: Iterator[Record | Rejected], *, is_alone: bool
) -> Iterator[MessageOrRejection]:
    """Yield the replies of records that hold conversations. A fault in a file's only record refuses the file."""
    for record in records:
        if isinstance(record, Rejected):
            yield record
            continue
        reading.where = record.where
        try:
            yield from nested.read_record(reading, as_object(record.value))
        except BadRecord as error:
            if is_alone:
                raise UnknownFormat(f"{reading.source}: {error}.") from None
            yield reading.reject(record.where, error)


def _row(value: object, mapping: Mapping[str, str]) -> TableRow:
    if not isinstance(value, (dict, Mapping)):
        raise BadRecord(f"expected an object with named keys, found {quoted(value)}")
    is_ready = type(value) is dict and set(map(type, value)) == {str}
    row = value if is_ready else {str(column): cell for column, cell in value.items()}
    return with_mapped_paths(row, mapping) if mapping else row


def _prompt(asked: object, row: TableRow, layout: Layout) -> str | None:
    if not layout.prompt_input:
        return storable.trimmed(asked)
    return "\n\n".join(filter(None, map(storable.trimmed, [asked, row[layout.prompt_input]]))) or None


def _error_in(row: TableRow) -> str | None:
    columns = (column for column in row if storable.plain(column) in ("error", "errormessage", "exception"))
    return next(filter(None, (error_text(parsed(row[column])) for column in columns)), None)


class _Table:
    def __init__(
        self,
        reading: Reading,
        sample: Sequence[TableRow],
        again: RecordSource,
        cells: Cells,
        found: Mapping[str, str],
        wrapping: str | None,
        shape: TurnShape | None,
    ) -> None:
        self._reading, self._again, self._cells, self._found = reading, again, cells, found
        self._wrapping = wrapping
        """The column of messages, if it was found by the responses or the conversations in it."""
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._passed_over: set[str] = set()
        self._latest: OrderedDict[str, tuple[str | None, dict[str | None, str | None]]] = OrderedDict()
        """For each conversation, the id of its latest row and, by trial, of its latest message: a row may give none."""
        self._exported_contexts = ContextReader(reading, again)
        self._date_order = reading.options.date_order
        self._sample = sample
        # Widest first: a column that loses a role to another must not gain it in the rows that lack the other.
        layouts = [self._layout(row) for row in sorted(sample, key=len, reverse=True)]
        if layouts and not shape:
            refuse_doubtful(reading, layouts, sample)
            guard_content(reading, layouts[0], sample)
        self._holds_wrapped = bool(wrapping or (layouts and holds_wrapped(layouts[0], sample)))
        self._chat_log = ChatLog(reading, shape) if shape else None
        self._numeric: set[str] = set()
        self._doubtful: dict[str, str] = {}

    def read(self, record: Record) -> Sequence[Message]:
        """Return the messages that this row completes. Raises `BadRecord` for a bad row."""
        row = _row(record.value, self._reading.options.mapping)
        if all(map(storable.is_blank, row.values())):
            return ()
        self._reading.where = record.where
        layout = self._layout(row)
        cell = {role: row[column] for role, column in layout.columns_by_role.items()}
        time = self._time(record, layout.roles["time"], cell["time"]) if "time" in cell else None
        for role in self._reading.options.mapping:
            if not storable.is_blank(cell.get(role)) and not (self._chat_log and role in ChatLog.UNUSED_ROLES):
                self._reading.roles_filled.add(role)
        if self._chat_log:
            return self._chat_log.read(
                row, layout.roles.get("content"), cell, time, self._meta(layout, row), layout.scores(row)
            )
        if layout.exported and not storable.is_blank(row.get(EXPORT_GAP)):
            self._reading.gaps.keep(record.where, exported_gap(self._reading, row, layout, time, self._cells))
            return ()
        if "content" not in cell and _error_in(row) and ("prompt" in cell or "id" in cell):
            cell["content"] = None
        if "content" not in cell:
            raise BadRecord(f"no key holds a message; the keys are {listed(row)}")
        if layout.exported:
            message = exported_message(row, layout, time, self._cells)
            if not storable.is_blank(row.get(EXPORT_CONTEXT)):
                message = replace(message, context=self._exported_contexts.read(row[EXPORT_CONTEXT]))
            return [under_its_agent(self._reading, message, row, self._cells)]
        written = self._as_written(row, layout, cell, time)
        notice_stray_tag(self._reading, written.content)
        is_bare = written.content and is_bare_text(cell["content"]) and is_bare_text(cell.get("prompt") or "")
        if is_bare and not layout.context and not self._holds_wrapped:
            messages = [written]
        else:
            messages = self._messages(written, row, layout, cell)
        self._note_latest(written, messages)
        return messages

    def _note_latest(self, written: Message, messages: Sequence[Message]) -> None:
        if name := written.conversation:
            row, by_trial = self._latest.get(name, (None, {}))
            by_trial[trial_in(written.meta)] = messages[-1].id if messages else written.follows
            self._latest[name] = (written.id if written.content else row, by_trial)
            self._latest.move_to_end(name)
            if len(self._latest) > _OPEN_CONVERSATIONS:
                self._latest.popitem(last=False)

    def _as_written(self, row: TableRow, layout: Layout, cell: TableRow, time: datetime | None) -> Message:
        """Return the row's message with its texts as the cells hold them, since its id hashes those."""
        content = storable.trimmed(chat_messages.reply_in(cell["content"])) or ""
        prompt = _prompt(chat_messages.prompt_in(cell.get("prompt")), row, layout)
        agent = self._reading.agent(storable.name(cell.get("agent")))
        source_id, conversation = storable.name(cell.get("id")), storable.name(cell.get("conversation"))
        meta = self._meta(layout, row)
        place, by_trial = self._latest.get(conversation or "", (None, {}))
        follows = by_trial.get(trial := trial_in(meta))
        # A cell with no plain reply is hashed by its tool calls, or else by the reply inside it.
        hashed = content or "\n".join(calls_in(cell["content"])) or reply_text(cell["content"]) or ""
        message_id = ids.row_id(
            source_id=source_id, agent=agent, prompt=prompt, content=hashed, conversation=conversation, follows=place
        )
        epoch = epoch_in(meta)
        return Message(
            id=message_id,
            content=content,
            prompt=prompt,
            evidence=storable.trimmed(cell.get("evidence")),
            context=NO_CONTEXT,
            agent=self._reading.agent(agent_name(cell["agent"])) if isinstance(cell.get("agent"), dict) else agent,
            source=self._reading.source,
            source_id=source_id,
            conversation=conversation,
            case=case_name(cell.get("case")),
            record=self._reading.record_of_rows(conversation, trial)
            if conversation
            else self._reading.new_record(has_id=source_id is not None),
            created_at=time,
            follows=None if follows == message_id else follows,
            meta=meta,
            scores=layout.scores(row),
            trial_key=ids.trial_key("row", source_id and source_id.removesuffix(".0"), epoch, conversation, prompt),
        )

    def _messages(self, written: Message, row: TableRow, layout: Layout, cell: TableRow) -> list[Message]:
        """Return what the row's cell holds: one reply, out of any wrapping, or those of a whole conversation."""
        said = parsed(cell["content"])
        if (
            self._wrapping
            and "prompt" not in cell
            and "prompt" not in self._reading.options.mapping
            and response_in(said)
        ):
            # The request is known by its values, as the response was. The id does not hash it.
            requests = [row[column] for column in layout.meta if request_in(row[column])]
            cell = {**cell, "prompt": requests[0]} if len(requests) == 1 else cell
        prompt = _prompt(prompt_text(cell.get("prompt")), row, layout)
        if (self._holds_wrapped or turn_list(said)) and (turns := turns_in_cell(self._reading, said, prompt)):
            self._reading.notice(f"{quoted(layout.roles['content'])} holds conversations: each reply is a message")
            messages = replies_in_cell(self._reading, turns, written, cell, was_a_row=not self._wrapping)
        elif self._is_stray(said):
            column = quoted(layout.roles["content"])
            raise BadRecord(
                f"{column} is {quoted(cell['content'])}, not a whole response or conversation like the others"
            )
        elif content := reply_text(cell["content"]) or self._action(said):
            given = {role: cell[role] for role in layout.context}
            context = context_of_row(prompt=prompt, prompt_cell=cell.get("prompt"), **given)
            model = storable.name(response_field(said, "model")) if response_in(said) else None
            messages = [replace(written, content=content, prompt=prompt, context=context, agent=written.agent or model)]
        elif calls_in(said):
            self._reading.actions_left_out += 1
            messages = []
        elif written.content or response_in(said) or prompt or written.source_id:
            model = storable.name(response_field(said, "model")) if response_in(said) else None
            blank = replace(written, prompt=prompt, agent=written.agent or model)
            self._reading.gaps.add(self._reading.where, blank, _error_in(row))
            messages = []
        else:
            raise BadRecord(f"there is no message in {quoted(layout.roles['content'])}")
        return messages

    def _is_stray(self, said: object) -> bool:
        """Return whether a cell among responses or conversations is something else, such as JSON that was cut."""
        if not self._holds_wrapped or storable.is_blank(said) or said == [] or response_in(said):
            return False
        return bool(self._wrapping) or (isinstance(said, str) and said.lstrip().startswith(('{"', "[{")))

    def _action(self, response: object) -> str | None:
        return storable.trimmed("\n".join(calls_in(response))) if self._reading.options.actions else None

    def close(self) -> Iterator[Message]:
        """Yield the messages still held back, and give notice of figures that stayed text."""
        if self._chat_log:
            yield from self._chat_log.close()
        for name, text in self._doubtful.items():
            if name in self._numeric:
                example = quoted(value_without_secrets(name, text))
                self._reading.notice(
                    f"{META_PREFIX}{name} holds numbers, but values such as {example} were kept as text. "
                    "To query them as numbers, write them as in -1200.5"
                )

    def _meta(self, layout: Layout, row: TableRow) -> dict[str, MetaValue]:
        """Return the row's meta.

        Also notes the columns in which some figures became numbers and others, such as 1,200, could not.
        """
        values = layout.meta_values(row, self._cells)
        if len(self._numeric) + len(self._doubtful) < _WATCHED_COLUMNS:
            for name, value in values.items():
                if not isinstance(value, (str, bool)):
                    self._numeric.add(name)
                elif isinstance(value, str) and name not in self._doubtful and numerals.is_figure(value):
                    self._doubtful[name] = value
        return values

    def _layout(self, row: TableRow) -> Layout:
        columns = tuple(row)
        if (layout := self._layouts.get(columns)) is None:
            if len(self._layouts) == _LAYOUTS:
                self._layouts.clear()
                self._passed_over.intersection_update(column for seen in self._sample for column in seen)
            layout = lay_out(self._reading, columns, self._passed_over, self._found)
            while misfit := self._misfit(layout):
                self._passed_over.add(misfit)
                layout = lay_out(self._reading, columns, self._passed_over, self._found)
            self._layouts[columns] = layout
            self._passed_over.update(layout.meta)
            self._reading.mapping = {**layout.roles, **layout.context, **self._reading.mapping}
        return layout

    def _misfit(self, layout: Layout) -> str | None:
        """Return a column that has the name for a role but not the values, if there is one.

        An example is a `time` that holds seconds taken.
        """
        column = layout.roles.get("time")
        if column is None or layout.exported or "time" in self._reading.options.mapping:
            return None
        values = [row[column] for row in self._sample if not storable.is_absent(row.get(column))]
        if not values or any(map(dates.is_time, values)):
            return None
        self._reading.notice(f"{quoted(column)} holds values such as {quoted(values[0])}, not dates: kept as meta")
        return column

    def _time(self, record: Record, column: str, value: object) -> datetime | None:
        if storable.is_absent(value):
            return None
        try:
            return dates.parse_time(value, self._date_order)
        except dates.AmbiguousDate as doubt:
            rows = (as_object(other.value) for other in self._again() if isinstance(other, Record))
            self._date_order = dates.order_shown_by(row.get(column) for row in rows)
            if self._date_order is None:
                raise InputError(
                    f"{self._reading.source}, {record.where}: the date {doubt}, and the other dates do not settle it. "
                    "Pass --date-order dmy or --date-order mdy."
                ) from None
            return dates.parse_time(value, self._date_order)
