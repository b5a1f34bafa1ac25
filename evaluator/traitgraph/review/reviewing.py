"""The one object behind the web app."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Unpack

from traitgraph.agreement.calibrating import Calibration, Disagreement
from traitgraph.comparing.agents import AgentComparison, ChangedPair
from traitgraph.errors import InputError
from traitgraph.labels.notes import add_note, remove_note
from traitgraph.labels.sampling import choose_sample
from traitgraph.labels.writer import LabelWriter
from traitgraph.queries.conversations import ConversationTurn, described_turns
from traitgraph.readers.values.storable import trimmed
from traitgraph.replay.points import cut_at
from traitgraph.replay.results import ReplayedPoint
from traitgraph.review.agents import agent_meant_by
from traitgraph.review.browsing import (
    ListedConversation,
    ListedMessage,
    MessageFilters,
    list_conversations,
    list_messages,
)
from traitgraph.review.labelling import Labelling
from traitgraph.review.outline import Outline, outline
from traitgraph.review.problems import Problems, problems
from traitgraph.review.reading import MessageInContext, read_message, turns_of_replies
from traitgraph.runs.corrections import read_answer
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.labels import rater_named
from traitgraph.store.reading.listing import filter_choices
from traitgraph.store.samples import read_samples, remove_sample
from traitgraph.store.selecting import resolve
from traitgraph.store.sightings import note_seen
from traitgraph.workspace.connection import StoreConnection
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView

_TURNS_BEFORE_A_POINT = 7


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
            rater_named(view.store, name) if view.existing_store else name,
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

    def conversations(
        self,
        *,
        sort: str | None = None,
        reverse: bool = False,
        start: int = 0,
        count: int = 25,
        **filters: Unpack[MessageFilters],
    ) -> tuple[int, list[ListedConversation]]:
        """Return how many conversations have a message that passes the filters, and a page, as `messages` does."""
        return list_conversations(self._view, filters, sort, reverse=reverse, start=start, count=count)

    def filter_choices(self) -> dict[str, list[str]]:
        """Return the names that the filters `tool`, `source` and `mode` can take."""
        return filter_choices(self._view.store)

    def agent(self, typed: str) -> str:
        """Return the name of the one agent that a name, or a part of one, stands for in any letter case."""
        return agent_meant_by(self._view.store, typed)

    def read(
        self,
        id: str,
        *,
        whole: bool = False,
        turn: int | None = None,
        mode: str | None = None,
        every_turn: bool = False,
    ) -> MessageInContext:
        """Return one message with its scores, inside its conversation. With `whole` it is that conversation's last.

        It opens at `turn`, or else at the message, or with `whole` at a note of `mode` or the weightiest remark. A long
        conversation comes with only the turns around that, unless `every_turn`.
        """
        found = read_message(self._view, self._judges, id, whole=whole, turn=turn, mode=mode, every_turn=every_turn)
        self._note_seen([found.evaluation.id, *(each.message for each in found.turns if each.message and each.scores)])
        return found

    def add_note(self, id: str, turn: int, text: str) -> None:
        """Store a note on a turn of this message's conversation. The next `discover` takes it in."""
        add_note(self._view.store, self._rater, id, turn, text)

    def remove_note(self, note: str) -> None:
        """Remove a note that this rater wrote on a turn, by the note's id."""
        remove_note(self._view.store, self._rater, note)

    def problems(self) -> Problems:
        """Return the failure modes, and the notes that none of them holds."""
        return problems(self._view.existing_store)

    def turns_of(self, ids: Sequence[str], *, whole: bool) -> dict[str, list[ConversationTurn]]:
        """Return, by id, the turns from each message's prompt to the message, or with `whole` from the start."""
        return turns_of_replies(self._view.store, ids, whole=whole)

    def pairs(self, comparison: AgentComparison, trait: str, *, start: int, count: int) -> list[ChangedPair]:
        """Return a page of the pairs of replies that differ on a trait: those that got worse first."""
        found = [each for each in comparison.changes if each.trait == trait][start : start + count]
        self._note_seen(side.id for each in found for side in (each.a, each.b))
        return found

    def turns_at(self, point: ReplayedPoint) -> tuple[list[ConversationTurn], list[ConversationTurn]]:
        """Return the last few turns before a replayed point, and the stored ones that were replayed."""
        (stored,) = read_evaluations(self._view.store, [point.id])
        self._note_seen([point.id])
        cut = cut_at(stored.with_context(), point.position)
        turns, at = described_turns([*cut.before, *cut.replaced]), len(cut.before)
        asked = next((each.position for each in reversed(turns[:at]) if each.kind == "user"), 1)
        return turns[max(asked - 1, at - _TURNS_BEFORE_A_POINT) : at], turns[at:]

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
        select = replace(select, agent=select.agent and self.agent(select.agent))
        chosen = choose_sample(self._view, select, size=size, by=by, seed=None, traits=traits)
        return chosen.record(self._view)

    def remove_sample(self, id: str) -> None:
        """Remove a sample for every rater. Its labels stay, but no longer correct a figure."""
        if all(each.id != id for each in read_samples(self._view.store)):
            raise InputError(f'there is no sample "{id}".')
        remove_sample(self._view.store, id)

    def samples(self, id: str | None = None) -> list[Labelling]:
        """Open every sample that traitgraph drew, newest first, or just the one with this id."""
        drawn = [each for each in read_samples(self._view.store) if not each.declared and id in (None, each.id)]
        if id and not drawn:
            raise InputError(f'there is no sample "{id}".')
        return [Labelling(self._connection, self._view.rubric, each, self._rater) for each in reversed(drawn)]
