"""The one object behind the web app."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from traitgraph.agreement.calibrating import Calibration, Disagreement
from traitgraph.comparing.agents import AgentComparison, ChangedPair
from traitgraph.errors import InputError
from traitgraph.labels.sampling import choose_sample
from traitgraph.labels.writer import LabelWriter
from traitgraph.queries.answering import require_agent
from traitgraph.readers.values.storable import trimmed
from traitgraph.review.browsing import ListedMessage, MessageFilters, list_messages
from traitgraph.review.labelling import Labelling
from traitgraph.review.outline import Outline, outline
from traitgraph.review.reading import MessageInContext, read_message
from traitgraph.runs.corrections import read_answer
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.labels import rater_named
from traitgraph.store.samples import read_samples
from traitgraph.store.selecting import resolve
from traitgraph.store.sightings import note_seen
from traitgraph.workspace.connection import StoreConnection
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView


class Review:
    """One rater's look at a project, under the rubric as it was when this was made. Nothing here calls a judge.

    The store remembers each message that the rater opens. Their later labels on it count, but are not blind.
    """

    def __init__(self, connection: StoreConnection, view: StoreView, judges: JudgeChoice, rater: str) -> None:
        if not (name := trimmed(rater)):
            raise InputError("a rater needs a name.")
        self._connection, self._view, self._judges, self._rater = (
            connection,
            view,
            judges,
            rater_named(view.store, name),
        )

    def outline(self) -> Outline:
        """Return the rubric's questions, and the names that messages can be filtered by."""
        return outline(self._view)

    def messages(
        self,
        *,
        sort: str | None = None,
        reverse: bool = False,
        start: int = 0,
        count: int = 25,
        **filters: Unpack[MessageFilters],
    ) -> tuple[int, list[ListedMessage]]:
        """Return how many messages pass the filters, and a page of them: the worst on `sort` first, else the newest."""
        return list_messages(self._view, filters, sort, reverse=reverse, start=start, count=count)

    def read(self, id: str) -> MessageInContext:
        """Return one message with its scores, inside its conversation."""
        found = read_message(self._view, self._judges, id)
        self._note_seen([found.evaluation.id])
        return found

    def pairs(self, comparison: AgentComparison, trait: str, *, start: int, count: int) -> list[ChangedPair]:
        """Return a page of the pairs of replies that differ on a trait: those that got worse first."""
        found = [each for each in comparison.changes if each.trait == trait][start : start + count]
        self._note_seen(side.id for each in found for side in (each.a, each.b))
        return found

    def disagreements(
        self, calibration: Calibration, trait: str | None, *, start: int, count: int
    ) -> tuple[int, list[Disagreement]]:
        """Return how many disagreements a calibration lists on a trait or on all, and a page of them."""
        found = [each for each in calibration.disagreements if not trait or each.trait == trait]
        self._note_seen(each.id for each in found[start : start + count])
        return len(found), found[start : start + count]

    def _note_seen(self, ids: Iterable[str]) -> None:
        note_seen(self._view.store, self._rater, ids)

    def label(self, id: str, trait: str, label: float | str, *, note: str | None = None) -> None:
        """Store a label that was given with the score in view. It changes no score, and is no part of a sample."""
        store, rubric = self._view.store, self._view.rubric
        value = read_answer(rubric, trait, label)
        (message,) = read_evaluations(store, [resolve(store, id)])
        LabelWriter(self._connection, rubric, self._rater, rubric.traits).save(message, trait, value, trimmed(note))

    def draw(
        self,
        *,
        size: int = 100,
        by: str | None = None,
        traits: Sequence[str] = (),
        select: Selection = EVERYTHING,
    ) -> str:
        """Draw a sample as `Project.sample` does, but write no sheet. Returns the sample's id."""
        require_agent(self._view.store, select.agent)
        chosen = choose_sample(self._view, select, size=size, by=by, seed=None, traits=traits)
        return chosen.record(self._view)

    def samples(self, id: str | None = None) -> list[Labelling]:
        """Open every sample that traitgraph drew, newest first, or just the one with this id."""
        drawn = [each for each in read_samples(self._view.store) if not each.declared and id in (None, each.id)]
        if id and not drawn:
            raise InputError(f'there is no sample "{id}".')
        return [Labelling(self._connection, self._view.rubric, each, self._rater) for each in reversed(drawn)]
