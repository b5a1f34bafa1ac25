"""One rater's way through a sample: a question at a time, with neither a score nor an agent."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import datetime

from traitgraph.errors import InputError
from traitgraph.judges.shown import Shown
from traitgraph.labels.blind import BlindConversation, laid_out, shown_to_raters
from traitgraph.labels.sampling import traits_of_sample
from traitgraph.labels.wording import TraitWording, wording_of
from traitgraph.labels.writer import LabelWriter
from traitgraph.queries.show import ShownLabel
from traitgraph.readers.values.storable import trimmed
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.corrections import read_answer
from traitgraph.selection import Selection
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.labels import LabelsAndControls, read_labels_and_controls
from traitgraph.store.samples import RecordedSample
from traitgraph.store.selecting import in_pages
from traitgraph.store.sightings import seen_among
from traitgraph.workspace.connection import StoreConnection


@dataclass(frozen=True, kw_only=True)
class SampleProgress:
    """A sample, and how far its raters have come."""

    id: str
    drawn_at: datetime
    selection: Selection
    """What it was drawn from."""
    traits: Mapping[str, TraitWording]
    messages: int
    """How many of the sampled messages have a question."""
    questions: int
    """One for each message and trait, unless the message lacks what the trait needs."""
    answered: Mapping[str, int]
    """By rater."""


@dataclass(frozen=True, kw_only=True)
class SampleQuestion:
    """One trait to label on one message. Nothing in it tells of a score or an agent."""

    number: int
    """Among the sample's questions, from 1."""
    position: int
    """Among the sample's messages, from 1."""
    id: str
    trait: str
    shown: Shown
    """What the sample's traits see."""
    conversation: BlindConversation
    """The same as one run of turns."""
    labels: Mapping[str, ShownLabel | None]
    """The rater's own, for each trait that is asked of this message."""
    seen: bool
    """Whether the rater has opened this message, with its scores. An answer then counts, but is not blind."""


class Labelling:
    """A sample, open for one rater. It is read once, so that each answer costs one write and no read."""

    def __init__(self, connection: StoreConnection, rubric: Rubric, sample: RecordedSample, rater: str) -> None:
        store = connection.required_store()
        self._rubric, self._sample, self._rater = rubric, sample, rater
        self._traits = {trait.name: trait for trait in traits_of_sample(rubric, sample)}
        order = sample.in_order_of_the_app()
        self._messages = {each.message.id: each for each in read_evaluations(store, order)}
        self._seen = seen_among(store, rater, order)
        self._labels: dict[tuple[str, str], ShownLabel] = {}
        self._has_blind: set[tuple[str, str]] = set()
        self._questions: list[tuple[str, str]] = []
        self._answered = Counter[str]()
        self._reached = 0
        for page in in_pages(self._messages):
            opinions = read_labels_and_controls(store, page, rubric.renames)
            for id in page:
                for trait in self._traits.values():
                    self._add(id, trait, opinions[id, trait.name])
        self._numbers = {each: number for number, each in enumerate(self._questions, 1)}
        self._positions = {id: at for at, id in enumerate(dict.fromkeys(id for id, _ in self._questions), 1)}
        self._wordings = {name: wording_of(rubric, trait) for name, trait in self._traits.items()}
        self._writer = LabelWriter(connection, rubric, rater, self._traits, sample.id)

    def _add(self, id: str, trait: Trait, opinions: LabelsAndControls) -> None:
        """Take in one message and trait. A label given with the score in view answers the question too."""
        sampled, latest = opinions.sampled.get(self._sample.id, LabelsAndControls()), opinions.labels_for(trait)
        given = sampled.labels_for(trait) | {rater: latest[rater] for rater in latest if opinions.blind[rater] is False}
        if self._messages[id].material.lacks(view_of(self._rubric, trait)):
            return
        self._questions.append((id, trait.name))
        self._answered.update(given.keys())
        if self._rater in sampled.labels_for(trait):
            self._reached = len(self._questions)
        if sampled.blind.get(self._rater):
            self._has_blind.add((id, trait.name))
        if (rater := self._rater) in given:
            blind = opinions.blind[rater] is not False
            note = (sampled if blind else opinions).notes[rater]
            self._labels[id, trait.name] = self._own_label(given[rater], note, blind=blind)

    def _own_label(self, label: float | str, note: str | None, *, blind: bool) -> ShownLabel:
        return ShownLabel(rater=self._rater, label=label, note=note, sample=self._sample.id, blind=blind)

    def progress(self) -> SampleProgress:
        """Return the sample's progress. Other raters' is as it was when this was opened."""
        return SampleProgress(
            id=self._sample.id,
            drawn_at=self._sample.drawn_at,
            selection=self._sample.selection,
            traits=self._wordings,
            messages=len(self._positions),
            questions=len(self._questions),
            answered={**self._answered, self._rater: len(self._labels)},
        )

    def next_open(self, after: int = 0) -> int | None:
        """Return the number of the first question after this one that the rater has not answered."""
        later = range(max(after, 0), len(self._questions))
        return next((at + 1 for at in later if self._questions[at] not in self._labels), None)

    def carry_on_at(self, skipped: Container[int] = ()) -> int | None:
        """Return the first open question that was not skipped: one after the last answer, and not in `skipped`."""
        number = self.next_open(self._reached)
        while number and number in skipped:
            number = self.next_open(number)
        return number

    def question(self, number: int) -> SampleQuestion:
        """Return a question by its number."""
        if not 1 <= number <= len(self._questions):
            raise InputError(f"the sample has {len(self._questions):,} questions, so there is no number {number:,}.")
        id, trait = self._questions[number - 1]
        shown = shown_to_raters(self._rubric, self._traits.values(), self._messages[id])
        return SampleQuestion(
            number=number,
            position=self._positions[id],
            id=id,
            trait=trait,
            shown=shown,
            conversation=laid_out(shown, self._messages[id]),
            labels={name: self._labels.get((id, name)) for name in self._traits if (id, name) in self._numbers},
            seen=id in self._seen,
        )

    def answer(self, id: str, trait: str, label: float | str, *, note: str | None = None) -> SampleQuestion:
        """Store an answer at once, and return its question."""
        if (id, trait) not in self._numbers:
            raise InputError(f'the sample does not ask "{trait}" of that message, so the label was not saved.')
        value, note = read_answer(self._rubric, trait, label), trimmed(note)
        blind = self._writer.save(self._messages[id], trait, value, note, has_blind=(id, trait) in self._has_blind)
        if blind:
            self._has_blind.add((id, trait))
        else:
            self._seen.add(id)
        self._labels[id, trait] = self._own_label(value, note, blind=blind)
        self._reached = max(self._reached, self._numbers[id, trait])
        return self.question(self._numbers[id, trait])
