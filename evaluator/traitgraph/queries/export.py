"""Give users their data back, in a form that `ingest` reads to the same messages and scores."""

import csv
import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Literal, NamedTuple, TypeAlias, get_args

from traitgraph.errors import InputError
from traitgraph.overwriting import opens_with, refuse_to_overwrite
from traitgraph.progress import OnProgress
from traitgraph.readers.files.parquet import parquet_records
from traitgraph.readers.tables.export import gap_row, write_export
from traitgraph.readers.tables.exported_context import ContextWriter
from traitgraph.readers.tables.layout import (
    EXPLANATION_PREFIX,
    EXPORT_CONTEXT,
    EXPORT_CORRECTIONS,
    EXPORT_GAP,
    EXPORT_ID,
    EXPORT_NOT_APPLICABLE,
    EXPORT_SAMPLE_PART,
    LABEL_PREFIX,
)
from traitgraph.readers.values.json_values import as_object
from traitgraph.readers.values.overrides import is_tool_output
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Trait, Unit
from traitgraph.selection import Selection
from traitgraph.store.catalog import read_catalog
from traitgraph.store.context import PageOfContexts
from traitgraph.store.gaps import read_gaps
from traitgraph.store.history import read_histories
from traitgraph.store.judgments import read_judgments
from traitgraph.store.labels import consensus, read_labels_and_controls
from traitgraph.store.messages import EXPORTED_ALWAYS, export_columns, export_rows
from traitgraph.store.properties import DERIVED, FINGERPRINT, META, SCORE, NodeScores, stored_value
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.conversations import summaries
from traitgraph.store.selecting import cypher_filter, in_conversation_order, in_pages, last_messages, pages
from traitgraph_graph.store import Row, Store

log = logging.getLogger("traitgraph")

ExportFormat: TypeAlias = Literal["csv", "jsonl", "parquet"]

_ABOUT_THE_MESSAGE = (EXPORT_ID, "source_id", "agent", "conversation", "created_at")
_ABOUT_A_SCORE = ("trait", "score", "fingerprint", "corrected")
_ABOUT_A_CONVERSATION = ("messages", "tool_calls", "tool_errors", "tools")
_LONGEST_HEADER = 100_000
_FORMATS: dict[str, ExportFormat] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}


def format_for(target: Path | IO[bytes], given: ExportFormat | None) -> ExportFormat:
    """Return the format that was given, else the one that the file's name stands for."""
    format = given or (_FORMATS.get(target.suffix.lower()) if isinstance(target, Path) else "jsonl")
    if format is None:
        raise InputError(f"the name {target} does not say which format to write. End it in .parquet, .csv or .jsonl.")
    return format


def write_csv(rows: Iterable[Mapping[str, object]], stream: IO[bytes]) -> None:
    """Write rows as CSV, with the first one's keys as the header. No cell becomes a formula in a spreadsheet."""
    rest = iter(rows)
    if (first := next(rest, None)) is not None:
        write_export(None, "csv", list(first), chain([first], rest), stream=stream)


@dataclass(frozen=True, kw_only=True)
class ExportOrder:
    """What the user asked `export` for."""

    format: ExportFormat
    selection: Selection
    explanations: bool = False
    labels: bool = False
    long: bool = False
    """One row for each score, and not for each message."""
    unit: Unit = "message"
    """For `conversation`, a row is a last message without its texts, and has the means of the replies' scores."""
    no_context: bool = False
    force: bool = False
    """Whether to replace a file that is no export."""

    @property
    def can_be_ingested(self) -> bool:
        """Whether the file has a row for each message, and so one for each gap."""
        return not self.long and self.unit == "message"

    @property
    def is_whole(self) -> bool:
        """Whether the file is of the kind that also carries context and corrections."""
        return self.format == "jsonl" and self.can_be_ingested


class ScoreTable(NamedTuple):
    """What the rows of an export, or of `Project.scores`, are made of."""

    selection: Selection
    """Of the messages that get a row."""
    traits: Mapping[str, Trait]
    """Those of all the store's rubrics."""
    columns: Sequence[str]
    scored: Sequence[str]
    """The traits that some row has a score on."""
    averaged: Sequence[str]
    """The traits, scored or not, for which a conversation's row has the mean of its replies."""


def score_table(store: Store, unit: Unit, selection: Selection) -> ScoreTable:
    """Find out which columns the selected messages, or their conversations, have."""
    rubrics = [each.rubric for each in read_catalog(store).rubrics.values()]
    traits = {name: trait for rubric in rubrics for name, trait in rubric.traits.items()}
    names = [name for rubric in rubrics for name in (*rubric.traits, *(each.name for each in rubric.dimensions))]
    if unit not in get_args(Unit):
        raise InputError(f'unit is "message" or "conversation", not "{unit}".')
    by_conversation = unit == "conversation"
    selection = last_messages(selection) if by_conversation else selection
    stored = export_columns(store, cypher_filter(store, selection), names)
    scored = [column.removeprefix(SCORE.prefix) for column in stored if column.startswith(SCORE.prefix)]
    known = dict.fromkeys([*scored, *traits]) if by_conversation else ()
    averaged = [name for name in known if name not in traits or traits[name].unit == "message"]
    return ScoreTable(selection, traits, stored, scored, averaged)


def export(store: Store, target: Path | IO[bytes], order: ExportOrder, on_progress: OnProgress) -> int:
    """Write the selected messages with their scores, and return how many they are."""
    selection, traits, stored, scored, averaged = score_table(store, order.unit, order.selection)
    averaged = [name for name in scored if name in averaged]
    by_conversation, within = order.unit == "conversation", cypher_filter(store, selection)
    census = take_census(store, scored, selection)
    _warn_of_mixed_scales(census)
    warn_of_unequal_sampling(census)
    labelled, done = {name: each for name, each in traits.items() if order.labels and name not in averaged}, 0
    with_context, writer = order.is_whole and not order.no_context, ContextWriter()

    def gaps() -> Iterator[Row]:
        found = map(gap_row, read_gaps(store, order.selection) if order.can_be_ingested else ())
        return map(_without_tool_output, found) if order.no_context else found

    def rows() -> Iterator[Row]:
        nonlocal done
        for ids in in_pages(in_conversation_order(store, within)) if with_context else pages(store, selection):
            page = list(export_rows(store, ids))
            if order.no_context:
                page = [_without_tool_output(row) for row in page]
            _add_grounds(store, page, order)
            _add_labels(store, page, labelled)
            if by_conversation:
                about = dict(summaries(store, ids, averaged))
                page = [_as_its_conversation(row, about[row[EXPORT_ID]], averaged) for row in page]
            if with_context:
                page_of_contexts = PageOfContexts(store, ids)
                yield from (_with_context(row, page_of_contexts, writer) for row in page)
            elif order.long:
                yield from (each for row in page for each in _one_row_a_score(row, dict.fromkeys([*scored, *labelled])))
            else:
                yield from page
            done += len(page)
            on_progress("Exporting", done, None)
        yield from gaps()
        on_progress("Exporting", done, done)

    if order.long:
        columns = [
            *_ABOUT_THE_MESSAGE,
            *(each for each in stored if each in ("case", EXPORT_SAMPLE_PART) or each.startswith(META.prefix)),
        ]
        columns += _ABOUT_A_SCORE
        columns += [*["explanation"] * order.explanations, *["label", "raters"] * order.labels]
    else:
        columns = _columns_of_conversations(stored, traits) if by_conversation else [*stored]
        columns += [EXPORT_NOT_APPLICABLE] if census.not_applicable else []
        columns += [EXPLANATION_PREFIX + name for name in scored if order.explanations and name not in averaged]
        columns += [LABEL_PREFIX + name for name in labelled]
        columns += [EXPORT_CORRECTIONS] if order.is_whole and census.corrections() else []
        columns += [EXPORT_CONTEXT] if with_context else []
    if census.gaps and order.can_be_ingested and not order.is_whole:
        columns = _with_columns_of_gaps(columns, gaps())
    path, stream = (target, None) if isinstance(target, Path) else (None, target)
    if path and not order.force:
        refuse_to_overwrite(path, "an export as traitgraph wrote it", partial(_is_export, columns=columns))
    if EXPORT_GAP in columns:
        log.warning(
            "The last rows (%d) are empty replies and crashed trials, with no text or score. `%s` says which.",
            *(census.gaps, EXPORT_GAP),
        )
    elif census.gaps and not order.can_be_ingested:
        log.warning("Empty replies and crashed trials are left out (%d). A plain export keeps them.", census.gaps)
    write_export(path, order.format, columns, rows(), stream=stream)
    return done


def _with_columns_of_gaps(columns: Sequence[str], gaps: Iterable[Row]) -> list[str]:
    """Return the columns with those that only gaps fill. The cause stands beside the text that is lacking."""
    filled = dict.fromkeys(column for row in gaps for column, value in row.items() if value is not None)
    at = columns.index("content")
    return list(dict.fromkeys([*columns[:at], EXPORT_GAP, *columns[at:], *filled]))


def _is_export(file: Path, columns: Sequence[str]) -> bool:
    """Say whether a file starts with an export's first two columns, and has none that someone may have added.

    Labels count as added, unless they are among the `columns` that are about to be written.
    """
    with file.open("rb") as stream:
        if opens_with(file, "PAR1"):
            row = next(parquet_records(str(file), stream), None)
            found = list(as_object(row.value) if row else columns)
        elif opens_with(file, rf'\{{"{EXPORT_ID}": '):
            try:
                found = list(json.loads(stream.readline()))
            except ValueError:
                return False
        else:
            found = next(csv.reader(stream.read(_LONGEST_HEADER).decode("utf-8-sig", "replace").splitlines()[:1]), [])
    own = {*columns, *EXPORTED_ALWAYS, *_ABOUT_A_SCORE, *_ABOUT_A_CONVERSATION, "explanation"}
    families = ("traitgraph_", EXPLANATION_PREFIX, *(each.prefix for each in (META, SCORE, *DERIVED, FINGERPRINT)))
    is_ours = found[:2] in ([EXPORT_ID, "source_id"], [EXPORT_ID, EXPORT_GAP])
    return is_ours and all(each in own or each.startswith(families) for each in found)


def warn_of_unequal_sampling(census: Census) -> None:
    """Warn if the plain mean of a column would lean to the part of the messages of which most were judged."""
    if any(len(set(census.weights([trait]).values())) > 1 for trait in census.traits):
        log.warning(
            "Parts of these rows were sampled at different rates. For a true mean, take that of each `sample_part`, "
            "and weight it by the part's number of rows."
        )


def _warn_of_mixed_scales(census: Census) -> None:
    for trait in census.traits:
        if census.scales_of(trait) > 1:
            log.warning(
                "The scores of %s are on %d different scales, so do not average them. The second part of each "
                "fingerprint says which, and `traitgraph rescore` brings them to one.",
                *(trait, census.scales_of(trait)),
            )


def _add_grounds(store: Store, rows: Sequence[Row], order: ExportOrder) -> None:
    """Add to each row the explanations that were asked for, and who made each correction and why."""
    wanted = [
        (row, trait)
        for row in rows
        for trait, fingerprint in FINGERPRINT.within(row).items()
        if order.explanations or Fingerprint.stored(fingerprint).is_correction
    ]
    histories = read_histories(store, {row[EXPORT_ID] for row, _ in wanted}) if wanted else {}
    sources = [
        (row, trait, promotion.judgment)
        for row, trait in wanted
        if (promotion := histories[row[EXPORT_ID]].standing(trait)) and promotion.judgment
    ]
    judgments = read_judgments(store, ((row[EXPORT_ID], id) for row, _, id in sources))
    for row, trait, id in sources:
        why = row[EXPLANATION_PREFIX + trait] = judgments[id].explanations.get(trait)
        if NodeScores(row).fingerprint(trait).is_correction:
            row.setdefault(EXPORT_CORRECTIONS, {})[trait] = {"rater": judgments[id].rater, "why": why}


def _add_labels(store: Store, rows: Sequence[Row], traits: Mapping[str, Trait]) -> None:
    """Add to each row what the raters said between them, and who they were."""
    opinions = read_labels_and_controls(store, [row[EXPORT_ID] for row in rows]) if traits else {}
    for row in rows:
        labels = {name: opinions[row[EXPORT_ID], name].labels_for(trait) for name, trait in traits.items()}
        row.update({LABEL_PREFIX + name: consensus(each.values()) for name, each in labels.items()}, raters=labels)


def _without_tool_output(row: Row) -> Row:
    columns = [name for name, value in META.within(row).items() if is_tool_output(name, value)]
    return row | dict.fromkeys(["evidence", *map(META.key, columns)])


def _columns_of_conversations(stored: Sequence[str], traits: Mapping[str, Trait]) -> list[str]:
    """Return the columns of a row for each conversation. The choices that were made for its replies have no mean."""
    no_mean = [SCORE.key(name) for name, each in traits.items() if each.unit == "message" and not each.scale.is_numeric]
    own = [each for each in stored if each.startswith((META.prefix, SCORE.prefix)) and each not in no_mean]
    return [*_ABOUT_THE_MESSAGE, "case", *_ABOUT_A_CONVERSATION, *own, *{EXPORT_SAMPLE_PART}.intersection(stored)]


def _as_its_conversation(last: Row, summary: Row, averaged: Sequence[str]) -> Row:
    of_the_reply = [key for name in averaged for key in (FINGERPRINT.key(name), EXPLANATION_PREFIX + name)]
    absent = [name for name in (last[EXPORT_NOT_APPLICABLE] or "").split(", ") if name not in averaged]
    return last | dict.fromkeys(of_the_reply) | summary | {EXPORT_NOT_APPLICABLE: ", ".join(absent) or None}


def _with_context(row: Row, contexts: PageOfContexts, writer: ContextWriter) -> Row:
    context = contexts.of(row[EXPORT_ID])
    return row | {EXPORT_CONTEXT: context and writer.write(context, row["conversation_key"])}


def _one_row_a_score(row: Row, traits: Iterable[str]) -> Iterator[Row]:
    scores = NodeScores(row)
    for trait in traits:
        score, fingerprint, label = scores.score(trait), scores.fingerprint(trait), row.get(LABEL_PREFIX + trait)
        if score is not None or label is not None:
            yield row | {
                "trait": trait,
                "score": stored_value(score),
                "fingerprint": fingerprint or None,
                "corrected": fingerprint.is_correction,
                "explanation": row.get(EXPLANATION_PREFIX + trait),
                "label": label,
                "raters": list(row["raters"].get(trait, ())),
            }
