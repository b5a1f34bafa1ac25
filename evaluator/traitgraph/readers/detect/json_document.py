"""Finds the records in a JSON file: the items of an array, at the top or inside a wrapping object."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from traitgraph.errors import InputError
from traitgraph.readers.chats import inspect_log, promptfoo
from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.chat_messages import is_chat
from traitgraph.readers.chats.nested import holds_conversation, is_tree
from traitgraph.readers.chats.providers import dialogue_in
from traitgraph.readers.chats.turn_shapes import are_turns
from traitgraph.readers.detect.records import is_conversation, is_readable, is_whole_document, read_records
from traitgraph.readers.files.decoding import DAMAGE, TextFile, damage_advice
from traitgraph.readers.files.json_stream import Cursor, Malformed
from traitgraph.readers.tables.chat_log import usual_speaker_column
from traitgraph.readers.tables.columns import content_column, is_exchange
from traitgraph.readers.tables.table import split_sample
from traitgraph.readers.values.json_values import as_list, as_object, at, objects
from traitgraph.readers.values.reading import MessageOrRejection, Reading, Record, Rejected, listed, quoted


def read_document(reading: Reading, file: TextFile) -> Iterator[MessageOrRejection]:
    """Find the records in a JSON file, and return their messages and rejections."""
    reading.format = "json"
    outline: Mapping[str, object] = {}
    with file.open() as stream:
        cursor = Cursor(reading.source, stream)
        if cursor.peek() == "{":
            # Keys come in any order, so what the object is can be told only at its end.
            outline = as_object(cursor.outline())
            if cursor.peek():
                outline = {}

    wanted = reading.options.format
    if wanted == "inspect" or inspect_log.recognises(outline):
        if not inspect_log.recognises(outline):
            raise InputError(f"{reading.source} is not an Inspect log. Its keys are {listed(outline)}.")
        if DAMAGE in "".join(str(at(outline, "eval", key)) for key in ("model", "task", "task_id")):
            raise InputError(f"{reading.source} {damage_advice(file.encoding)}.")
        return inspect_log.read_samples(reading, outline, json_records(reading, file, ["samples"]))
    if (path := promptfoo.path_to_rows(outline)) is not None:
        return read_records(reading, partial(json_records, reading, file, path), shape="promptfoo")
    if _is_by_column(outline):
        return read_records(reading, partial(_transposed, reading, file))
    if _is_keyed_by_id(reading, outline):
        return read_records(reading, partial(_keyed_records, reading, file))
    path = _path_to_records(reading, outline)
    # Beside a key such as "message", the object would be taken for a row.
    is_bare = content_column(outline.keys() - path[:1], {}) is None
    if path and is_bare and _needs_its_wrapper(reading, json_records(reading, file, path)):
        path = ()
    return read_records(reading, partial(json_records, reading, file, path))


def _needs_its_wrapper(reading: Reading, records: Iterator[Record | Rejected]) -> bool:
    """Return whether the records are the turns of a conversation that the object around them describes.

    A plain table of speakers and texts is read without it, since stored ids rest on that.
    """
    mapping = reading.options.mapping
    rows = objects([record.value for record in split_sample(records)[0] if isinstance(record, Record)])
    content = content_column({column for row in rows for column in row}, mapping)
    if usual_speaker_column(rows) and content and any(text_of(row.get(content)) for row in rows):
        return is_tree(rows) and holds_conversation(rows, mapping)
    if is_exchange(rows, mapping) or any(is_whole_document(reading.options, row) for row in rows):
        return False
    return are_turns(rows, mapping) or (is_tree(rows) and holds_conversation(rows, mapping))


def json_records(reading: Reading, file: TextFile, path: Sequence[str]) -> Iterator[Record | Rejected]:
    """Yield the items of the array at a path of keys; with no path, the file's top-level values or their items.

    A file that stops short gives its whole records and a `Rejected`. Any other fault raises `Malformed`.
    """
    with file.open() as stream:
        cursor = Cursor(reading.source, stream)
        if path and not (cursor.enter(path) and cursor.peek() == "["):
            return
        whole_records = 0
        try:
            while cursor.peek():
                for number in cursor.items() if cursor.peek() == "[" else [0]:
                    cursor.peek()
                    where = f"item {number} (line {cursor.line})" if number else f"line {cursor.line}"
                    yield cursor.record(where)
                    whole_records += 1
                if path:
                    return
        except Malformed as error:
            # After any other fault the rest of the file would be lost, which is worse than stopping.
            if not (error.cut_short and whole_records):
                raise
            yield reading.reject(f"line {error.line}", error.cause)


def _path_to_records(reading: Reading, outline: Mapping[str, object]) -> Sequence[str]:
    """Return the keys that lead to the object's list of records, or none if the object is itself a record."""
    options = reading.options
    paths = [(key,) for key in outline] + [(key, inner) for key, value in outline.items() for inner in as_object(value)]
    tables = [path for path in paths if objects(at(outline, *path))]
    readable = [path for path in tables if any(is_readable(options, row) for row in objects(at(outline, *path)))]
    # A wrapper can look like a row: its list may be called "responses", and an API adds "message": "ok".
    wrapping = {"message", *(path[0] for path in readable)} if readable and "role" not in outline else set()
    own = {key: value for key, value in outline.items() if key not in wrapping}
    if is_whole_document(options, outline) or is_readable(options, own):
        return ()
    if not readable and len(tables) == 1 and not holds_conversation(at(outline, *tables[0]), options.mapping):
        # The one list may be beside a conversation that lies deeper.
        tables = [] if holds_conversation(outline, options.mapping) else tables
    if len(readable) > 1 and any(are_turns(objects(at(outline, *path)), options.mapping) for path in readable):
        return ()
    if len(readable) > 1:
        raise InputError(
            f"{reading.source} holds several lists of messages: {listed('.'.join(path) for path in readable)}. "
            "Save the wanted one as a file of its own."
        )
    if len(found := readable or tables) == 1:
        return found[0]
    return next(((key,) for key in ("data", "rows", "items", "records") if outline.get(key) == []), ())


def _is_keyed_by_id(reading: Reading, outline: Mapping[str, object]) -> bool:
    """Return whether each of the object's values is a record or a conversation, under its id."""
    options, values = reading.options, list(outline.values())
    if not values or is_readable(options, outline):
        return False
    if len(values) > 1 and all(is_conversation(options, as_object(each)) or dialogue_in(each) for each in values):
        return True
    holds_rows = any(
        is_readable(options, row) for each in values for inner in as_object(each).values() for row in objects(inner)
    )
    readable = sum(is_readable(options, as_object(each)) for each in values)
    return not holds_rows and readable * 2 > len(values) and all(isinstance(each, Mapping) for each in values)


def _keyed_records(reading: Reading, file: TextFile) -> Iterator[Record | Rejected]:
    with file.open() as stream:
        cursor = Cursor(reading.source, stream)
        for key in cursor.keys():  # noqa: SIM118 (a cursor is no dict)
            found = cursor.record(f"key {quoted(key)}")
            if isinstance(found, Rejected) or DAMAGE in key:
                yield reading.reject(found.where, damage_advice(file.encoding))
                continue
            value = found.value
            record = value if isinstance(value, Mapping) else {"messages" if is_chat(value) else "turns": value}
            yield Record(found.where, {"id" if record.get("id") is None else "key": key, **record})


def _is_by_column(outline: Mapping[str, object]) -> bool:
    """Return whether this is a table as data frames save it: each key a column, holding that column's cells."""
    return bool(outline) and (
        all(as_list(cells) and not objects(cells) for cells in outline.values())
        or all(as_object(cells) and all(map(str.isdecimal, as_object(cells))) for cells in outline.values())
    )


def _transposed(reading: Reading, file: TextFile) -> Iterator[Record | Rejected]:
    with file.open() as stream:
        columns = as_object(Cursor(reading.source, stream).value())
    rows: dict[object, dict[str, object]] = {}
    for column, cells in columns.items():
        for index, cell in cells.items() if isinstance(cells, dict) else enumerate(as_list(cells)):
            rows.setdefault(index, {})[column] = cell
    for number, row in enumerate(rows.values(), 1):
        yield Record(f"row {number}", row)
