"""Writes exports, and reads their rows back. The two are exact inverses, so they live side by side."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from math import isfinite
from pathlib import Path
from typing import IO, Literal, cast, get_args

from traitgraph.errors import InputError
from traitgraph.message import ExportedScore, GapCause, Message, MetaValue, MissingReply
from traitgraph.readers.chats.row_context import context_of_row
from traitgraph.readers.files.parquet import write_parquet
from traitgraph.readers.tables.layout import (
    EXPLANATION_PREFIX,
    EXPORT_CORRECTIONS,
    EXPORT_GAP,
    EXPORT_ID,
    EXPORT_NOT_APPLICABLE,
    EXPORT_REPEATS,
    EXPORT_SAMPLE_PART,
    EXPORT_TRIAL,
    FINGERPRINT_PREFIX,
    META_PREFIX,
    Cells,
    Layout,
)
from traitgraph.readers.values import ids, numerals, storable
from traitgraph.readers.values.json_values import as_object
from traitgraph.readers.values.reading import BadRecord, Reading, quoted
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.sample_parts import is_sample_part
from traitgraph_graph.whole_file import written_whole

# A leading apostrophe marks a cell as text. It goes before whatever a spreadsheet would run as a formula, whatever
# reading would take for blank or strip, and another apostrophe, so that taking one off is always right.
_NEEDS_MARK = re.compile(r"[\s\0]*[-=+@＝＋－＠]|[\s']|\Z")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,18})(\.[0-9]+)?([eE][-+][0-9]+)?")


def write_export(
    path: Path | None,
    format: Literal["csv", "jsonl", "parquet"],
    columns: Sequence[str],
    rows: Iterable[Mapping[str, object]],
    *,
    stream: IO[bytes] | None = None,
) -> int:
    """Write the rows to `path`, which appears whole or not at all, or else to `stream`. Return their number."""
    if path is None:
        if stream is None:
            raise ValueError("write_export needs a path or a stream")
        return _write(stream, format, columns, rows, for_spreadsheet=False)
    try:
        if path.exists() and not path.is_file():
            # Renaming onto a pipe or a device would replace it.
            with path.open("wb") as pipe:
                return _write(pipe, format, columns, rows, for_spreadsheet=False)
        with written_whole(path) as draft, draft.open("wb") as file:
            return _write(file, format, columns, rows, for_spreadsheet=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None


def _write(
    stream: IO[bytes],
    format: str,
    columns: Sequence[str],
    rows: Iterable[Mapping[str, object]],
    *,
    for_spreadsheet: bool,
) -> int:
    if format == "parquet":
        return write_parquet(stream, columns, rows)
    line = io.StringIO(newline="")
    writer = csv.writer(line)

    def csv_line(cells: Iterable[str]) -> str:
        line.seek(0)
        line.truncate()
        writer.writerow(cells)
        return line.getvalue()

    if format == "csv":
        # Without a byte-order mark Excel reads UTF-8 as Windows-1252. A program at the end of a pipe wants none.
        stream.write(csv_line(map(_marked, columns)).encode("utf-8-sig" if for_spreadsheet else "utf-8"))
    count = 0
    for row in rows:
        if format == "csv":
            text = csv_line(_csv_cell(column, row.get(column)) for column in columns)
        else:
            keys = row if EXPORT_GAP in row else columns
            text = json.dumps({key: _json_value(row.get(key)) for key in keys}, ensure_ascii=False) + "\n"
        stream.write(storable.well_formed(text).encode())
        count += 1
    stream.flush()
    return count


def _json_value(value: object) -> object:
    if isinstance(value, float) and not isfinite(value):
        return None
    if isinstance(value, dict):
        return {key: _json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else storable.as_written(value)


def _csv_cell(column: str, value: object) -> str:
    value = _json_value(value)
    if value is None or value == []:
        return ""
    if isinstance(value, list):
        return _marked(", ".join(map(str, value)))
    if not isinstance(value, str):
        return json.dumps(value)
    # Meta is the one place where the text "35" and the number 35 can both occur.
    return f"'{value}" if column.startswith(META_PREFIX) and _literal(value) is not None else _marked(value)


def _marked(text: str) -> str:
    return f"'{text}" if _NEEDS_MARK.match(text) else text


def _literal(cell: str) -> MetaValue | None:
    if not (number := _NUMBER.fullmatch(cell)):
        return numerals.TRUTH.get(cell.lower())
    if number[1] or number[2]:
        return float(cell) if isfinite(float(cell)) else None
    return int(cell) if -(2**63) <= int(cell) < 2**63 else None


def gap_row(gap: MissingReply) -> dict[str, object]:
    """Return a gap as a row of an export. JSON Lines writes all its keys, whatever the export's columns are."""
    fields = ("source_id", "source", "agent", "conversation", "case", "created_at", "prompt")
    return {
        EXPORT_ID: gap.id,
        EXPORT_GAP: gap.cause,
        EXPORT_TRIAL: gap.key,
        **{name: getattr(gap, name) for name in fields},
        "content": None,
        **{META_PREFIX + name: value for name, value in gap.meta.items()},
    }


def exported_gap(
    reading: Reading, row: Mapping[str, object], layout: Layout, time: datetime | None, cells: Cells
) -> MissingReply:
    """Return the gap that `gap_row` wrote. Under another agent's name it is that agent's own, as a message would be."""
    if row[EXPORT_GAP] not in get_args(GapCause) or "content" not in layout.roles:
        raise BadRecord(f"{EXPORT_GAP} holds {quoted(row[EXPORT_GAP])}, which is not what an export writes there")
    as_message = exported_message({**row, layout.roles["content"]: "none"}, layout, time, cells)
    blank = under_its_agent(reading, as_message, row, cells)
    return MissingReply.in_place_of(blank, id=blank.id, cause=cast(GapCause, row[EXPORT_GAP]))


def under_its_agent(reading: Reading, message: Message, row: Mapping[str, object], cells: Cells) -> Message:
    """Return an exported message as it is, unless `--set agent` or `--map agent` gives it to another agent."""
    agent = reading.agent(message.agent)
    is_mapped = reading.options.mapping.get("agent") and "agent" in row
    exported_agent = _text(row["agent"], cells) if is_mapped else message.agent
    if agent is None or agent == exported_agent:
        return message
    reading.notice("exported rows that are given to another agent become new messages of its own, without the scores")
    return as_reply_of(agent, message, reading.source)


def as_reply_of(agent: str, message: Message, source: str) -> Message:
    """Return an exported message as another agent's own: with a new id, in a conversation apart, and unscored.

    An export does not show whether a text was edited, so no score can be trusted to fit it.
    """
    return replace(
        message,
        id=ids.global_id("reply of", agent, message.id),
        follows=message.follows and ids.global_id("reply of", agent, message.follows),
        repeats=None,
        conversation=message.conversation and storable.indexable(f"{message.conversation}/{agent}"),
        agent=agent,
        source=source,
        scores={},
        screened=frozenset(),
        exported_scores={},
        sample_part=None,
    )


def _text(value: object, cells: Cells) -> str | None:
    if not isinstance(value, str):
        return storable.trimmed(value)
    if cells == "typed":
        return storable.whole(storable.well_formed(value))
    return storable.whole(value.removeprefix("'")) if value else None


def exported_message(row: Mapping[str, object], layout: Layout, time: datetime | None, cells: Cells) -> Message:
    """Return the very message that was exported: nothing is trimmed, and nothing is worked out afresh.

    The context of a JSON Lines export is for a `ContextReader` to add.
    """

    def text(column: str | None) -> str | None:
        return _text(row.get(column), cells) if column else None

    def name(column: str | None) -> str | None:
        return (value := text(column)) and storable.indexable(value)

    def meta_value(column: str) -> MetaValue | None:
        value = row[column]
        if not isinstance(value, str):
            return storable.meta_value(value)
        return text(column) if cells == "typed" or (literal := _literal(value)) is None else literal

    def origin(trait: str) -> ExportedScore:
        correction = as_object(as_object(row.get(EXPORT_CORRECTIONS)).get(trait))
        return ExportedScore(
            fingerprint=text(FINGERPRINT_PREFIX + trait),
            explanation=text(EXPLANATION_PREFIX + trait) or storable.trimmed(correction.get("why")),
            rater=storable.trimmed(correction.get("rater")),
        )

    roles = layout.roles
    content, prompt = text(roles["content"]), text(roles.get("prompt"))
    if not content:
        raise BadRecord('there is no message in "content"')
    agent, source_id = name(roles.get("agent")), name(roles.get("id"))
    scores = layout.scores({c: text(c) if isinstance(row[c], str) else row[c] for c in layout.traits})
    absent = re.findall(r"\w+", text(EXPORT_NOT_APPLICABLE) or "")
    scores = {trait: NOT_APPLICABLE for trait, _ in layout.traits.values() if trait in absent} | scores
    # Where an export does not hold the context, that must not pass for there having been none.
    given = {role: cell for role, column in layout.context.items() if (cell := text(column))}
    context = context_of_row(prompt=prompt, **given) if given else None
    origins = {trait: origin(trait) for trait in scores}
    if (part := text(EXPORT_SAMPLE_PART)) and not is_sample_part(part):
        raise BadRecord(f'{EXPORT_SAMPLE_PART} is not as it was exported, such as "at 0.05"')
    return Message(
        # A row that was added in a spreadsheet has no id yet.
        id=name(EXPORT_ID) or ids.row_id(source_id=source_id, agent=agent, prompt=prompt, content=content),
        content=content,
        prompt=prompt,
        evidence=text(roles.get("evidence")),
        context=context,
        agent=agent,
        source=text("source"),
        source_id=source_id,
        conversation=name(roles.get("conversation")),
        case=name(layout.case or "case"),
        created_at=time,
        follows=name("follows"),
        repeats=name(EXPORT_REPEATS),
        meta={key: value for column, key in layout.meta.items() if (value := meta_value(column)) is not None},
        scores=scores,
        screened=frozenset(trait for trait, each in origins.items() if Fingerprint.stored(each.fingerprint).is_screen),
        is_exported=True,
        sample_part=part or None,
        trial_key=name(EXPORT_TRIAL),
        exported_scores=origins,
    )
