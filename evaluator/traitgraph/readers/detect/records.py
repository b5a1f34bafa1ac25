"""Tells what a stream of JSON values or Python dicts is, and hands it to the reader for that shape."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, groupby

from traitgraph.message import Message
from traitgraph.readers.chats import chat_messages, chatgpt, claude_ai, claude_code, promptfoo, sharegpt
from traitgraph.readers.tables.columns import has_content
from traitgraph.readers.tables.layout import EXPORT_ID
from traitgraph.readers.tables.table import RecordSource, read_table, split_sample
from traitgraph.readers.values.json_values import as_object, at
from traitgraph.readers.values.options import JSON_SHAPES, ReadOptions
from traitgraph.readers.values.reading import (
    BadRecord,
    MessageOrRejection,
    Reading,
    Record,
    Rejected,
    UnknownFormat,
    listed,
)

_Recogniser = Callable[[Mapping[str, object]], bool]
_ShapeReader = Callable[[Reading, Mapping[str, object]], Iterable[Message]]
_SELF_CONTAINED: dict[str, tuple[_Recogniser, _ShapeReader]] = {
    "chatgpt": (chatgpt.recognises, chatgpt.read_conversation),
    "claude-ai": (claude_ai.recognises, claude_ai.read_conversation),
    "promptfoo": (promptfoo.recognises, promptfoo.read_result),
    "sharegpt": (sharegpt.recognises, sharegpt.read_conversation),
    "messages": (chat_messages.recognises, chat_messages.read_conversation),
}


def is_conversation(options: ReadOptions, record: Mapping[str, object]) -> bool:
    """Return whether the record is a whole conversation or result in a known shape, and not a table's row."""
    return _shape(options, record) is not None


def is_readable(options: ReadOptions, record: Mapping[str, object]) -> bool:
    """Return whether the record is a conversation, or a row with a key for the message."""
    return is_conversation(options, record) or has_content(_with_mapped_paths(options, record), options.mapping)


def read_records(reading: Reading, records: RecordSource, shape: str | None = None) -> Iterator[MessageOrRejection]:
    """Return the messages and rejections in a file's records. `records` may be called more than once."""
    return _read(reading, records(), records, shape)


def read_once(reading: Reading, records: Iterator[Record | Rejected]) -> Iterator[MessageOrRejection]:
    """Return the messages and rejections in records that cannot be gone through a second time."""
    return _read(reading, records, None, None)


def _read(
    reading: Reading, records: Iterator[Record | Rejected], again: RecordSource | None, shape: str | None
) -> Iterator[MessageOrRejection]:
    options = reading.options
    sample, rest = split_sample(records)
    values = [_as_record(record.value) for record in sample if isinstance(record, Record)]
    if len(sample) > 1 and not values and isinstance(fault := sample[0], Rejected):
        raise UnknownFormat(f"{reading.source}, {fault.where}: {fault.cause}.")
    named = options.format if options.format in JSON_SHAPES else shape
    everything = chain(sample, rest)

    if named == "claude-code" or (not named and "content" not in options.mapping and claude_code.recognises(values)):
        return claude_code.read_transcript(reading, everything)
    if named:
        if values and not any(map(_SELF_CONTAINED[named][0], values)):
            raise UnknownFormat(f"{reading.source} is not in the {named} format. Its keys are {listed(values[0])}.")
        reading.format = named
        return _conversations(reading, everything, named)
    if any(is_conversation(options, value) for value in values):
        return _conversations_and_rows(reading, everything)
    rows = partial(_rows, options, bare_text=not any(values))
    return read_table(reading, rows(everything), again and (lambda: rows(again())))


def _rows(
    options: ReadOptions, records: Iterable[Record | Rejected], *, bare_text: bool = False
) -> Iterator[Record | Rejected]:
    for record in records:
        if isinstance(record, Record) and isinstance(record.value, Mapping):
            yield Record(record.where, _with_mapped_paths(options, record.value))
        elif isinstance(record, Record) and isinstance(record.value, str) and bare_text:
            yield Record(record.where, {"content": record.value})
        else:
            yield record


def _conversations_and_rows(reading: Reading, records: Iterable[Record | Rejected]) -> Iterator[MessageOrRejection]:
    def is_row(record: Record | Rejected) -> bool:
        value = _as_record(record.value) if isinstance(record, Record) else {}
        return not is_conversation(reading.options, value) and is_readable(reading.options, value)

    for are_rows, stretch in groupby(records, is_row):
        if are_rows:
            yield from read_table(reading, _rows(reading.options, stretch), None)
        else:
            yield from _conversations(reading, stretch, None)


def _conversations(
    reading: Reading, records: Iterable[Record | Rejected], named: str | None
) -> Iterator[MessageOrRejection]:
    for record in records:
        yield from [record] if isinstance(record, Rejected) else _self_contained(reading, record, named)


def _self_contained(reading: Reading, record: Record, named: str | None) -> list[MessageOrRejection]:
    value = _as_record(record.value)
    shape = named or _shape(reading.options, value)
    if shape not in _SELF_CONTAINED or not _SELF_CONTAINED[shape][0](value):
        return [reading.reject(record.where, f"not a conversation like the others; its keys are {listed(value)}")]
    reading.format = shape
    try:
        return list(_SELF_CONTAINED[shape][1](reading, value))
    except BadRecord as error:
        return [reading.reject(record.where, error)]


def _as_record(value: object) -> Mapping[str, object]:
    # Some data sets write each conversation as a bare list of turns.
    return {"messages": value} if isinstance(value, list) and value and as_object(value[0]) else as_object(value)


def _shape(options: ReadOptions, record: Mapping[str, object]) -> str | None:
    if EXPORT_ID in record:
        return None
    if "content" in options.mapping and has_content(_with_mapped_paths(options, record), options.mapping):
        return None
    return next((shape for shape, (recognises, _) in _SELF_CONTAINED.items() if recognises(record)), None)


def _with_mapped_paths(options: ReadOptions, record: Mapping[str, object]) -> Mapping[str, object]:
    """Return the record with a key added for each dotted path that is mapped.

    This lets `--map content=response.text` reach into nested objects.
    """
    paths = [path for path in options.mapping.values() if "." in path and path not in record]
    found = {path: value for path in paths if (value := at(record, *path.split("."))) is not None}
    return {**record, **found} if found else record
