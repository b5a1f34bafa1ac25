"""Scores as rows for a data frame: every row has every column, and a column has one type."""

import logging
from collections.abc import Sequence

from traitgraph.errors import InputError, did_you_mean
from traitgraph.queries.export import score_table, warn_of_unequal_sampling
from traitgraph.readers.tables.layout import EXPORT_ID, EXPORT_NOT_APPLICABLE, EXPORT_SAMPLE_PART
from traitgraph.rubric.model import Unit
from traitgraph.selection import Selection
from traitgraph.store.messages import export_rows
from traitgraph.store.properties import META, SCORE
from traitgraph.store.reading.census import take_census
from traitgraph.store.reading.conversations import summaries
from traitgraph.store.selecting import pages
from traitgraph_graph.store import Row, Store

log = logging.getLogger("traitgraph")

_ABOUT_BOTH = ("source_id", "agent", "conversation", "case", "created_at")
_ABOUT = {"message": ("prompt", "content"), "conversation": ("messages", "tool_calls", "tool_errors")}


def tidy_scores(store: Store, wanted: Sequence[str], unit: Unit, selection: Selection) -> list[Row]:
    """Return the rows of `Project.scores`. A conversation is its last message, with the means of its replies."""
    rows_are, traits, stored, scored, averaged = score_table(store, unit, selection)
    for name in wanted:
        if name not in traits and name not in scored:
            raise InputError(f'the store has no trait "{name}".{did_you_mean(name, {*traits, *scored})}')
    names = list(wanted) or [name for name in dict.fromkeys([*traits, *scored]) if name in scored]
    averaged = [name for name in names if name in averaged]
    if choices := [name for name in averaged if name in traits and not traits[name].scale.is_numeric]:
        if wanted:
            raise InputError(f"{choices[0]} is a choice made for each message, so a conversation has no mean of it.")
        names, averaged = ([name for name in each if name not in choices] for each in (names, averaged))
    _refuse_what_misleads(store, names, selection)
    columns = [*_ABOUT_BOTH, *_ABOUT[unit], *(each for each in stored if each.startswith(META.prefix))]
    columns += ["sample_part"] * (EXPORT_SAMPLE_PART in stored)
    found = []
    for ids in pages(store, rows_are):
        about = dict(summaries(store, ids, averaged)) if unit == "conversation" else {}
        for message in export_rows(store, ids):
            row = message | about.get(message[EXPORT_ID], {})
            absent = set((row[EXPORT_NOT_APPLICABLE] or "").split(", ")) - set(averaged)
            found.append(
                {"id": row[EXPORT_ID]}
                | {column: row.get(column) for column in columns}
                | {SCORE.key(name): _typed(row.get(SCORE.key(name))) for name in names}
                | {"not_applicable": ", ".join(name for name in names if name in absent)}
            )
    for column in (each for each in columns if each.startswith(META.prefix)):
        _give_one_type(found, column)
    return found


def _refuse_what_misleads(store: Store, traits: Sequence[str], selection: Selection) -> None:
    census = take_census(store, traits, selection)
    warn_of_unequal_sampling(census)
    for trait in traits:
        if census.scales_of(trait) > 1:
            raise InputError(
                f"the scores of {trait} are on different scales, so they cannot share a column. Run `traitgraph "
                "rescore`, or name the other traits."
            )
        if any(each.is_screen for each in census.of(trait)):
            log.warning("Scores of %s come from the offline screen, which only counts phrases.", trait)


def _typed(score: float | str | None) -> float | str | None:
    return float(score) if isinstance(score, int) else score


def _give_one_type(rows: Sequence[Row], column: str) -> None:
    """Make floats of a column that mixes whole numbers with others, and text of any other mix."""
    types = {type(row[column]) for row in rows if row[column] is not None}
    if len(types) > 1:
        convert = float if types == {int, float} else str
        for row in rows:
            row[column] = None if row[column] is None else convert(row[column])
