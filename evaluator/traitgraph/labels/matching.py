"""Finds the stored message that each row of a label file is about: by its id, checked against its text.

If the text differs or there is no id, the row goes to the one message with that text, or is rejected. A `prompt` column
chooses among several. A conversation's id leads to its last message. Where an id names several equal messages, a
rater's rows label one each.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from traitgraph.labels.files import LabelFile, LabelRow
from traitgraph.labels.same_text import START, is_same_text, is_within, start_of
from traitgraph.readers.values.reading import BadRecord, Rejected, listed, quoted
from traitgraph.redactor import Redactor
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id
from traitgraph.store.labels import LabelTarget, starts_of_texts, targets_by_own_id, targets_by_source_id
from traitgraph.store.selecting import in_pages
from traitgraph.store.writing.redacting import hidden_texts
from traitgraph_graph.store import Store

_SHORTEST_ID = 10
_IDS_A_SCAN = 10_000


@dataclass(frozen=True, kw_only=True)
class RowMatch:
    """A row's labels, and what they are about."""

    row: LabelRow
    messages: Sequence[StoredEvaluation]
    """One message, or its occurrences, which no rater could tell apart. The first occurrence comes first."""
    by_text: bool
    """Whether the row's id names none of them."""


class Matcher:
    """Matches the rows of one file. Where agents share an id or a text, it means the message of `agent`."""

    def __init__(self, store: Store, rubric: Rubric, file: LabelFile, agent: str | None) -> None:
        self._store, self._rubric, self._file, self._agent = store, rubric, file, agent
        self._redactor = Redactor(hidden_texts(store), all_secrets=True)
        self._seen_columns = sorted({name for each in rubric.traits.values() for name in view_of(rubric, each).columns})
        self._messages: dict[str, StoredEvaluation] = {}
        self._by_id = self._look_up_ids()
        checked = [row for row in file.rows if row.content and self._named(row)]
        wrong = sum(not self._with_text(row, self._named(row)) for row in checked)
        # They are then a tool's own numbers, and one that fits a common text such as "Yes." fits by chance.
        self._ids_are_wrong = wrong > 1 and wrong * 2 > len(checked)
        self._by_start = self._look_up_texts(row for row in file.rows if row.content and not self._is_confirmed(row))

    def matches(self) -> Iterator[RowMatch | Rejected]:
        """Yield what each row is about, or why that cannot be told."""
        for row in self._file.rows:
            for part, on_last in self._parts(row):
                try:
                    found = self._occurrences(part, self._last(part) if on_last else self._candidates(part))
                except BadRecord as error:
                    kept = "" if part is row else f" (for {', '.join(part.labels)})"
                    yield Rejected(self._file.source, row.where, f"{error}{kept}")
                else:
                    messages = [self._messages[each.id] for each in found]
                    yield RowMatch(row=part, messages=messages, by_text=found[0] not in self._named(row))

    def _parts(self, row: LabelRow) -> list[tuple[LabelRow, bool]]:
        """Part the labels that belong on a conversation's last message from the others."""
        whole = {name: label for name, label in row.labels.items() if self._rubric.traits[name].unit == "conversation"}
        if not (self._file.by_conversation and whole):
            return [(row, False)]
        rest = {name: label for name, label in row.labels.items() if name not in whole}
        return [(replace(row, labels=whole), True), (replace(row, labels=rest), False)] if rest else [(row, True)]

    def _candidates(self, row: LabelRow) -> Sequence[LabelTarget]:
        """Return the messages that fit a row best. Raises `BadRecord` if none does."""
        named = self._named(row)
        if not row.content:
            if named and self._ids_are_wrong:
                raise BadRecord("it has no text, and most ids in this file name messages with other texts")
            if not named:
                raise BadRecord(_unknown_id(row))
            return named
        by_id = [] if self._ids_are_wrong else self._with_text(row, named)
        if asked := self._with_prompt(row, by_id):
            return asked
        alike = self._with_text(row, [each for key in self._keys(row) for each in self._by_start.get(key, ())])
        alike = list(dict.fromkeys(each for each in alike if self._agent in (None, each.agent)))
        # Files word a prompt in many ways, so it only chooses among messages that have the text.
        if found := self._with_prompt(row, alike) or by_id or alike or self._with_text(row, named):
            return found
        cause = f"{quoted(row.id)} names a message with another text" if named else _unknown_id(row)
        raise BadRecord(
            f"{cause}, and no message has the text in {quoted(self._file.content_column)}; "
            "if that column is not the message, say which is with --map content=COLUMN, or none with --map content="
        )

    def _last(self, row: LabelRow) -> Sequence[LabelTarget]:
        """Return the last message of each conversation that fits a row. Raises `BadRecord` if none does."""
        found = self._candidates(row)
        if found[0] in (named := self._named(row)):
            # The row may show any turn of its conversation.
            agents = {each.agent for each in found}
            found = self._endings(found) or [each for each in named if each.agent in agents]
        if last := self._endings(found):
            return last
        raise BadRecord("it labels a conversation, and the last message of that cannot be found")

    def _occurrences(self, row: LabelRow, found: Sequence[LabelTarget]) -> list[LabelTarget]:
        """Return the one message among these, or its occurrences. Raises `BadRecord` if they can be told apart."""
        found = [each for each in found if self._agent and each.agent == self._agent] or found
        if len(set(map(self._likeness, found))) == 1:
            return sorted(found, key=lambda each: (each.repeats is not None, each.id))
        subject = quoted(row.id) if set(found) <= set(self._named(row)) else "its id does not fit, and its text"
        doubt = f"{subject} could be any of {len(found):,} messages"
        if len(agents := {each.agent for each in found if each.agent}) > 1:
            advice = f"none is by {quoted(self._agent)}" if self._agent else "say whose with --agent"
            raise BadRecord(f"{doubt}, by {listed(sorted(agents))}; {advice}")
        raise BadRecord(f"{doubt}; use the ids that `export` writes")

    def _likeness(self, target: LabelTarget) -> tuple[object, ...]:
        material = self._messages[target.id].material
        columns = [material.meta.get(name) for name in self._seen_columns]
        return target.agent, target.source_id, material.text_hash, material.followed, *material.parts.items(), *columns

    def _named(self, row: LabelRow) -> Sequence[LabelTarget]:
        return next((self._by_id[each] for each in _spellings(row.id) if each in self._by_id), ())

    def _endings(self, targets: Iterable[LabelTarget]) -> list[LabelTarget]:
        return [each for each in targets if not self._messages[each.id].material.followed]

    def _is_confirmed(self, row: LabelRow) -> bool:
        return not self._ids_are_wrong and bool(self._with_prompt(row, self._with_text(row, self._named(row))))

    def _with_text(self, row: LabelRow, targets: Sequence[LabelTarget]) -> list[LabelTarget]:
        cell, texts = row.content or "", {each: self._messages[each.id].message.content for each in targets}
        same = [each for each, text in texts.items() if is_same_text(cell, text, self._redactor)]
        if same or not self._file.by_conversation or targets != self._named(row):
            return same
        # The cell may hold the whole conversation.
        for agent in dict.fromkeys(each.agent for each in targets):
            turns = [each for each in targets if each.agent == agent]
            same += turns if all(is_within(texts[each], cell) for each in turns) else []
        return same

    def _with_prompt(self, row: LabelRow, targets: Sequence[LabelTarget]) -> list[LabelTarget]:
        prompts = {each: self._messages[each.id].message.prompt or "" for each in targets}
        return [
            each for each, text in prompts.items() if not row.prompt or is_same_text(row.prompt, text, self._redactor)
        ]

    def _keys(self, row: LabelRow) -> set[str]:
        return {start_of(row.content), start_of(self._redactor.text(row.content))} if row.content else set()

    def _look_up_ids(self) -> Mapping[str, Sequence[LabelTarget]]:
        found: dict[str, list[LabelTarget]] = {}
        for ids in in_pages(list({each for row in self._file.rows for each in _spellings(row.id)}), _IDS_A_SCAN):
            found |= targets_by_own_id(self._store, [id for id in ids if len(id) >= _SHORTEST_ID])
            found |= targets_by_source_id(self._store, ids, by_conversation=self._file.by_conversation)
        self._messages |= evaluations_by_id(self._store, {each.id for targets in found.values() for each in targets})
        return found

    def _look_up_texts(self, rows: Iterable[LabelRow]) -> Mapping[str, Sequence[LabelTarget]]:
        """Return the messages that start as one of these rows does, by that start. This scans the store."""
        found: dict[str, list[LabelTarget]] = defaultdict(list)
        if wanted := {key for row in rows for key in self._keys(row)}:
            keys = {id: key for id, text in starts_of_texts(self._store, START) if (key := start_of(text)) in wanted}
            for ids in in_pages(keys):
                for id, targets in targets_by_own_id(self._store, ids).items():
                    found[keys[id]] += [each for each in targets if each.id == id]
            self._messages |= evaluations_by_id(self._store, keys.keys() - self._messages.keys())
        return found


def _spellings(id: str | None) -> tuple[str, ...]:
    """Return the ways to write an id. Data frames write 12 as 12.0 as soon as one row has none."""
    return (id, id.removesuffix(".0"), f"{id}.0") if id else ()


def _unknown_id(row: LabelRow) -> str:
    if row.id is None:
        return "it has no id"
    rounded = "; a spreadsheet may have rounded it, so format the column as text" if "e+" in row.id.lower() else ""
    return f"no message has the id {quoted(row.id)}{rounded}"
