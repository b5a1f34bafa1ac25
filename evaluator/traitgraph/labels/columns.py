"""Finds which of a label file's columns hold the ids, the texts, the raters, the notes and each trait's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.errors import InputError, did_you_mean
from traitgraph.labels.annotations import RESPONSES
from traitgraph.readers.tables.columns import find_roles, has_content, with_mapped_names
from traitgraph.readers.tables.layout import EXPORT_ID
from traitgraph.readers.values.reading import listed, quoted
from traitgraph.readers.values.storable import plain, snake_case
from traitgraph.rubric.model import Rubric
from traitgraph.store.properties import SCORE

_ROLES = ("id", "content", "prompt", "rater", "note")
_NOTES = ("note", "notes")
_COMMENTS = ("comment", "comments")
_RATER_WORDS = ("rater", "annotator", "labeler", "labeller", "coder", "labeledby", "labelledby", "annotatedby")
_RATERS = (
    *(word + ending for word in _RATER_WORDS for ending in ("", "name", "email", "id")),
    *("ratedby", "completedby", "workerid", "reviewer"),
)
# Ingest takes these for the message when nothing else is. Beside labels they are more often about it.
_NOT_THE_MESSAGE = ("comment", "prediction", "chosen")


@dataclass(frozen=True, kw_only=True)
class LabelColumns:
    """The column for each role. There is one for the ids, or for the texts, or both."""

    traits: Mapping[str, str]
    id: str | None
    by_conversation: bool
    """Whether the ids name conversations."""
    may_be_task_ids: bool
    """Whether the ids may be the numbers that Label Studio gave its tasks."""
    content: str | None
    prompt: str | None
    rater: str | None
    note: str | None


class ColumnFinder:
    """Finds columns by their usual names, or by what `--map` says."""

    def __init__(self, source: str, rubric: Rubric, mapping: Mapping[str, str]) -> None:
        for name in mapping:
            if name not in _ROLES and name not in rubric.traits:
                raise InputError(
                    f'--map takes {", ".join(_ROLES)} or a trait of the rubric {rubric.name}; not "{name}".'
                    + did_you_mean(name, [*_ROLES, *rubric.traits])
                )
        self._source, self._rubric, self.mapping = source, rubric, mapping
        self._roles = {name: wanted for name, wanted in mapping.items() if name not in rubric.traits}

    def trait_column_in(self, header: Sequence[str]) -> str | None:
        """Return a cell of this row that names a trait's column, if the row can be the header of a table of labels."""
        names = self._names_in(header)
        traits = self._traits(names, names)
        if not traits or not (self._id(names) or has_content(names, self._roles)):
            return None
        column = next(iter(traits.values()))[0]
        return next(each for each in (column, column + RESPONSES, column.partition(".")[0]) if each in header)

    def require_in(self, header: Sequence[str]) -> None:
        """Raise the error that says what this row lacks to be a header."""
        names = self._names_in(header)
        self.require(names, names)

    def require(self, about: Sequence[str], answers: Sequence[str]) -> LabelColumns:
        """Return the columns among those that describe the message and those that raters filled in, or raise."""
        source, traits = self._source, self._traits(answers, about)
        columns = list(dict.fromkeys([*about, *answers]))
        has = f"Its columns are {listed(columns)}."
        for name, wanted in self.mapping.items():
            if wanted and not _called(wanted, columns):
                raise InputError(f"{source} has no column {quoted(wanted)} for --map {name}. {has}")
        if not traits:
            raise InputError(
                f"{source} has no column for a trait of the rubric {self._rubric.name}. {has} "
                "Name the rubric with --rubric, or a trait's column with --map TRAIT=COLUMN."
            )
        for name, each in traits.items():
            if len(each) > 1:
                raise InputError(
                    f"{source}: the labels for {name} could be in any of {listed(each)}. "
                    f"Choose one, as in --map {name}={quoted(each[0])}."
                )
        taken = {each[0] for each in traits.values()}
        free = [column for column in columns if column not in taken]
        notes = _NOTES if list(about) == list(answers) and "annotation_id" not in about else _NOTES + _COMMENTS
        id, rater, note = self._id(about), self._column("rater", _RATERS, free), self._column("note", notes, free)
        texts = self._texts([column for column in about if column not in {*taken, id, rater, note}])
        if id is None and "content" not in texts:
            raise InputError(f"{source}: cannot tell which column holds the ids. {has} Name it with --map id=COLUMN.")
        return LabelColumns(
            traits={name: each[0] for name, each in traits.items()},
            id=id,
            by_conversation=id is not None and "conversation" in find_roles(source, [id], {"content": ""}),
            may_be_task_ids=id == "id" and "id" not in self._roles and _is_from_label_studio(about),
            content=texts.get("content"),
            prompt=texts.get("prompt"),
            rater=rater,
            note=note,
        )

    def _names_in(self, header: Sequence[str]) -> list[str]:
        return [str(name).removesuffix(RESPONSES) for name in with_mapped_names(header, self.mapping)]

    def _id(self, columns: Sequence[str]) -> str | None:
        if "id" in self._roles:
            return next(iter(_called(self._roles["id"], columns)), None)
        if own := next((name for name in (EXPORT_ID, "external_id") if name in columns), None):
            return own
        # A tool's column "id" may hold its own numbers, so another column of message ids goes first.
        others = [each for each in columns if each != "id"] if _is_from_label_studio(columns) else []
        roles = find_roles(self._source, columns, {"content": ""})
        return (
            find_roles(self._source, others, {"content": ""}).get("id") or roles.get("id") or roles.get("conversation")
        )

    def _column(self, role: str, usual: Sequence[str], columns: Sequence[str]) -> str | None:
        if role in self._roles:
            return next(iter(_called(self._roles[role], columns)), None)
        return next((column for name in usual for column in columns if plain(column) == name), None)

    def _texts(self, columns: Sequence[str]) -> dict[str, str]:
        mapping = {role: wanted for role, wanted in self._roles.items() if role in ("content", "prompt")}
        return find_roles(self._source, columns, mapping, [each for each in columns if plain(each) in _NOT_THE_MESSAGE])

    def _traits(self, answers: Sequence[str], about: Sequence[str]) -> dict[str, list[str]]:
        """Return the columns that could hold each trait's labels. One of `about` does only if it is mapped."""
        mapped = {name: _called(wanted, answers) or _called(wanted, about) for name, wanted in self.mapping.items()}
        free = [column for column in answers if not any(column in each for each in mapped.values())]
        found = {
            # A second column of the same name arrives as "name (2)", which `plain` reads as the first.
            name: mapped.get(name, [each for each in free if plain(each) in (plain(name), plain(SCORE.key(name)))])
            for name in self._rubric.traits
        }
        return {name: each for name, each in found.items() if each}


def _is_from_label_studio(columns: Sequence[str]) -> bool:
    return "annotation_id" in columns and "lead_time" in columns


def _called(wanted: str, columns: Sequence[str]) -> list[str]:
    alike = [each for each in columns if wanted and snake_case(each) == snake_case(wanted)]
    return [wanted] if wanted in columns else alike
