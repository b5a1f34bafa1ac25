"""Sorts a table's columns into roles, scores and meta, and reads a row's scores and meta."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from traitgraph.message import MetaValue
from traitgraph.readers.tables.columns import find_case_column, find_context_roles, find_roles
from traitgraph.readers.values import numerals, storable
from traitgraph.readers.values.reading import BadRecord, Reading, listed, quoted
from traitgraph.rubric.scales import Scale, Value

Cells: TypeAlias = Literal["typed", "text", "text with decimal commas"]
"""JSON says which values are numbers. Elsewhere a number may be stored as text, and is told by its spelling."""

TRAIT_PREFIX = "trait_"
FINGERPRINT_PREFIX = "fp_"
EXPLANATION_PREFIX = "why_"
LABEL_PREFIX = "label_"
META_PREFIX = storable.META_PREFIX
_DERIVED_PREFIXES = ("dim_", "verdict_", "flags_")

EXPORT_ID = "traitgraph_id"
EXPORT_CONTEXT = "traitgraph_context"
EXPORT_CORRECTIONS = "traitgraph_corrections"
EXPORT_GAP = "traitgraph_gap"
"""Holds the cause, in a row that is a gap and no message."""
EXPORT_TRIAL = "traitgraph_trial"
EXPORT_REPEATS = "traitgraph_repeats"
EXPORT_SAMPLE_PART = "traitgraph_sample_part"
EXPORT_NOT_APPLICABLE = "traitgraph_not_applicable"
"""Names the traits whose cell is blank because they do not apply, so that a column of scores holds only numbers."""
_EXPORT_ROLES = {
    "content": "content",
    "prompt": "prompt",
    "agent": "agent",
    "id": "source_id",
    "time": "created_at",
    "conversation": "conversation",
    "evidence": "evidence",
}
_EXPORT_OWN = re.compile(
    rf"{EXPORT_ID}|{EXPORT_CONTEXT}|{EXPORT_CORRECTIONS}|{EXPORT_GAP}|{EXPORT_TRIAL}|source|follows|case"
    rf"|{EXPORT_REPEATS}|{EXPORT_SAMPLE_PART}|{EXPORT_NOT_APPLICABLE}|filler_count|preamble_words|density"
    rf"|({'|'.join((*_DERIVED_PREFIXES, FINGERPRINT_PREFIX))}).*"
)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What each column of a table is for: a role, a trait's score or meta."""

    roles: Mapping[str, str]
    context: Mapping[str, str]
    """The columns for the reference, the history and the system prompt."""
    case: str | None
    """The column that is mapped as the case."""
    exported: bool
    traits: Mapping[str, tuple[str, Scale]]
    meta: Mapping[str, str]
    prompt_input: str | None
    """Instruction data sets split the prompt over `instruction` and `input`."""

    @cached_property
    def columns_by_role(self) -> dict[str, str]:
        """The columns of `roles`, `context` and `case` together."""
        return {**self.roles, **self.context, **({"case": self.case} if self.case else {})}

    def scores(self, row: Mapping[str, object]) -> dict[str, Value]:
        """Return the row's scores by trait. Raises `BadRecord` for one that is not on its trait's scale."""
        return _scores_in(row, self.traits)

    def meta_values(self, row: Mapping[str, object], cells: Cells) -> dict[str, MetaValue]:
        """Return the row's meta by name, without blanks. Text that is plainly a number or truth value becomes one."""
        values = {}
        for column, name in self.meta.items():
            value = storable.meta_value(row[column])
            if cells != "typed" and value is not None:
                value = numerals.typed_meta(name, value, decimal_comma=cells == "text with decimal commas")
            if value is not None:
                values[name] = value
        return values


def lay_out(
    reading: Reading, columns: Collection[str], passed_over: Collection[str], found: Mapping[str, str]
) -> Layout:
    """Return the layout of a table with these columns. Columns in `passed_over` get a role only by being mapped.

    `found` has the column for each role that only its values showed.
    """
    options = reading.options
    exported = EXPORT_ID in columns
    mapping = {**_EXPORT_ROLES, **options.mapping} if exported else options.mapping
    roles = find_roles(reading.source, columns, {**found, **mapping}, passed_over)
    if reading.named_agent and not exported and (column := roles.pop("agent", None)):
        reading.notice(f"--set agent names the agent, so {quoted(column)} is kept as meta")
    context = find_context_roles(columns, options.mapping)
    others = [column for column in columns if column not in roles.values()]
    if exported:
        beside_scores = {prefix + trait for prefix in (EXPLANATION_PREFIX, LABEL_PREFIX) for trait in options.scales}
        others = [column for column in others if not (_EXPORT_OWN.fullmatch(column) or column in beside_scores)]

    prompt_input = None
    if "prompt" not in mapping and storable.plain(roles.get("prompt", "")) == "instruction":
        prompt_input = next((column for column in others if storable.plain(column) == "input"), None)

    by_trait = {storable.snake_case(TRAIT_PREFIX + trait): (trait, scale) for trait, scale in options.scales.items()}
    scored = {column: name for column in others if (name := storable.snake_case(column)).startswith(TRAIT_PREFIX)}
    traits = {column: by_trait.pop(name) for column, name in scored.items() if name in by_trait}
    if unknown := [column for column in scored if column not in traits]:
        reading.notice(
            f"the rubric has no trait for {listed(unknown)}: kept as meta, not as scores. "
            "To import them, name their rubric with --rubric"
        )

    rest = [column for column in others if column not in traits and column != prompt_input]
    kept = {
        column: storable.well_formed(column.removeprefix(META_PREFIX))
        for column in rest
        if exported and re.match(f"{META_PREFIX}.", column)
    }
    meta = kept | storable.meta_names((column for column in rest if column not in kept), taken=kept.values())
    case = find_case_column(columns, options.mapping)
    return Layout(
        roles=roles, context=context, case=case, exported=exported, traits=traits, meta=meta, prompt_input=prompt_input
    )


def scores_of_record(record: Mapping[str, object], scales: Mapping[str, Scale]) -> dict[str, Value]:
    """Return the scores that stand beside a conversation's turns, under the names that a table's columns have."""
    names = {TRAIT_PREFIX + trait: (trait, scale) for trait, scale in scales.items()}
    return _scores_in(record, {name: each for name, each in names.items() if name in record})


def _scores_in(row: Mapping[str, object], columns: Mapping[str, tuple[str, Scale]]) -> dict[str, Value]:
    scores = {}
    for column, (trait, scale) in columns.items():
        try:
            score = numerals.answer(row[column], scale)
        except numerals.OffScale as error:
            raise BadRecord(f"{TRAIT_PREFIX}{trait} is {quoted(row[column])}, which is not {error.wanted}") from None
        if score is not None:
            scores[trait] = score
    return scores
