"""Tells what a stream of JSON values or Python dicts is, and hands it to the reader for that shape."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby

from traitgraph.message import Message
from traitgraph.readers.chats import (
    batch_results,
    chat_messages,
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    copilot_chat,
    gemini_cli,
    mt_bench,
    promptfoo,
    sharegpt,
)
from traitgraph.readers.chats.nested import holds_conversation
from traitgraph.readers.chats.speakers import is_streamed_piece
from traitgraph.readers.tables.columns import has_content, with_mapped_paths
from traitgraph.readers.tables.layout import EXPORT_ID, Cells, scores_of_record
from traitgraph.readers.tables.table import RecordSource, read_table, split_sample
from traitgraph.readers.traces.collecting import collect_spans, is_trace_record, trace_format
from traitgraph.readers.values.json_values import as_object
from traitgraph.readers.values.options import JSON_SHAPES, TRACE_FORMATS, ReadOptions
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
    "copilot": (copilot_chat.recognises, copilot_chat.read_conversation),
    "promptfoo": (promptfoo.recognises, promptfoo.read_result),
    "batch": (batch_results.recognises, batch_results.read_result),
    "mt-bench": (mt_bench.recognises, mt_bench.read_answer),
    "sharegpt": (sharegpt.recognises, sharegpt.read_conversation),
    "messages": (chat_messages.recognises, chat_messages.read_conversation),
}
_SessionRecogniser = Callable[[Sequence[Mapping[str, object]]], bool]
_SessionReader = Callable[[Reading, Iterable[Record | Rejected]], Iterator[MessageOrRejection]]
# A coding agent's session is spread over a file's records.
_SESSIONS: dict[str, tuple[_SessionRecogniser, _SessionReader]] = {
    "claude-code": (claude_code.recognises, claude_code.read_transcript),
    "codex": (codex.recognises, codex.read_session),
    "gemini-cli": (gemini_cli.recognises, gemini_cli.read_sessions),
}


def is_conversation(options: ReadOptions, record: Mapping[str, object]) -> bool:
    """Return whether the record is a whole conversation or result in a known shape, and not a table's row."""
    return _shape(options, record) is not None


def is_whole_document(options: ReadOptions, record: Mapping[str, object]) -> bool:
    """Return whether a file's one object must be read whole: it is a conversation, a session or a trace."""
    is_known = gemini_cli.recognises([record]) or is_trace_record(record)
    return is_conversation(options, record) or (is_known and "content" not in options.mapping)


def is_readable(options: ReadOptions, record: Mapping[str, object]) -> bool:
    """Return whether the record is a conversation, a span, or a row with a key for the message."""
    return is_whole_document(options, record) or has_content(
        with_mapped_paths(record, options.mapping), options.mapping
    )


def read_records(reading: Reading, records: RecordSource, shape: str | None = None) -> Iterator[MessageOrRejection]:
    """Return the messages and rejections in a file's records. `records` may be called more than once."""
    return _read(reading, records(), records, shape)


def read_grid(reading: Reading, records: RecordSource, cells: Cells) -> Iterator[MessageOrRejection]:
    """Return the messages and rejections in the rows of a delimited file or a sheet."""
    sample, rest = split_sample(records())
    if _holds_traces(reading, sample):
        return collect_spans(reading, chain(sample, rest))
    return read_table(reading, chain(sample, rest), records, cells)


def _holds_traces(reading: Reading, sample: Sequence[Record | Rejected]) -> bool:
    """Return whether a file's first records are spans, and if so note its format. `--map content` makes it a table."""
    options, values = reading.options, [record.value for record in sample if isinstance(record, Record)]
    is_named = options.format in TRACE_FORMATS
    if not is_named and (options.format in JSON_SHAPES or "content" in options.mapping):
        return False
    if found := trace_format(values):
        reading.format = found
    elif is_named and values:
        keys = listed(as_object(values[0]))
        raise UnknownFormat(f"{reading.source} is not in the {options.format} format. Its keys are {keys}.")
    return bool(found)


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

    if _holds_traces(reading, sample):
        return collect_spans(reading, everything)
    if not named and "content" not in options.mapping:
        named = next((name for name, (recognises, _) in _SESSIONS.items() if recognises(values)), None)
    if named:
        fits = _SESSIONS[named][0](values) if named in _SESSIONS else any(map(_SELF_CONTAINED[named][0], values))
        # A Claude Code transcript may open with any number of lines of new types, and its reader checks the rest.
        if values and not fits and named != "claude-code":
            raise UnknownFormat(f"{reading.source} is not in the {named} format. Its keys are {listed(values[0])}.")
        reading.format = named
        return (
            _SESSIONS[named][1](reading, everything)
            if named in _SESSIONS
            else _conversations(reading, everything, named)
        )
    if any(is_conversation(options, value) for value in values):
        return _conversations_and_rows(reading, everything)
    rows = partial(_rows, reading, bare_text=not any(values))
    return read_table(reading, rows(everything), again and (lambda: rows(again())))


def _rows(reading: Reading, records: Iterable[Record | Rejected], *, bare_text: bool) -> Iterator[Record | Rejected]:
    for record in records:
        value = record.value if isinstance(record, Record) else None
        if isinstance(value, dict) and is_streamed_piece(value) and "content" not in reading.options.mapping:
            # Hundreds may come before the first reply, and would fill the sample that shows who speaks.
            reading.notice("streamed pieces of turns were left out: only whole turns are read")
        elif isinstance(value, str) and bare_text:
            yield Record(record.where, {"content": value})
        elif isinstance(value, list) and holds_conversation(value, {}):
            yield Record(record.where, {"turns": value})
        else:
            yield record


def _conversations_and_rows(reading: Reading, records: Iterable[Record | Rejected]) -> Iterator[MessageOrRejection]:
    def is_row(record: Record | Rejected) -> bool:
        value = _as_record(record.value) if isinstance(record, Record) else {}
        return not is_conversation(reading.options, value) and is_readable(reading.options, value)

    for are_rows, stretch in groupby(records, is_row):
        if are_rows:
            yield from read_table(reading, stretch, None)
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
    reading.format, reading.where = shape, record.where
    try:
        scores = scores_of_record(value, reading.options.scales)
        messages: list[MessageOrRejection] = list(_SELF_CONTAINED[shape][1](reading, value))
        if scores and messages and isinstance(last := messages[-1], Message):
            messages[-1] = replace(last, scores=scores)
        return messages
    except BadRecord as error:
        return [reading.reject(record.where, error)]


def _as_record(value: object) -> Mapping[str, object]:
    # Some data sets write each conversation as a bare list of turns.
    return {"messages": value} if isinstance(value, list) and value and as_object(value[0]) else as_object(value)


def _shape(options: ReadOptions, record: Mapping[str, object]) -> str | None:
    if EXPORT_ID in record:
        return None
    if "content" in options.mapping and has_content(with_mapped_paths(record, options.mapping), options.mapping):
        return None
    return next((shape for shape, (recognises, _) in _SELF_CONTAINED.items() if recognises(record)), None)
