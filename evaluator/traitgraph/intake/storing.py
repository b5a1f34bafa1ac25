"""Store the messages that were read, with the scores that came with them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from traitgraph.intake.counts import Intake
from traitgraph.intake.first_scores import FirstScores
from traitgraph.intake.imports import count_not_taken, importing, with_imports
from traitgraph.intake.rereading import Rereading
from traitgraph.intake.revising import replaced_texts, revision_by, revision_without
from traitgraph.intake.staging import StagedMessage, StagedMessages
from traitgraph.progress import OnProgress
from traitgraph.scratch import ScratchSet
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import Catalog
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id, read_evaluations
from traitgraph.store.gaps import add_gaps, fill_gaps, read_gaps
from traitgraph.store.messages import link_messages
from traitgraph.store.selecting import in_pages
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.new_messages import NewMessage, PageToAdd
from traitgraph.store.writing.pipeline import Pipeline
from traitgraph.store.writing.promotion import Committed, commit
from traitgraph.store.writing.redacting import redact_stored
from traitgraph.store.writing.revisions import Revision, later_messages, revise
from traitgraph_graph.store import Store


class _WrittenPage(NamedTuple):
    messages: int
    committed: Committed
    """What became of the new messages' scores."""


class InputStorer:
    """Stores one run's input: new messages, changes to known ones, and imported scores.

    With `first_scores`, new messages are scored on their way in.
    """

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        run: str,
        reader: SignalReader,
        rereading: Rereading,
        *,
        first_scores: FirstScores | None = None,
    ) -> None:
        self._first_scores = first_scores
        self._store = store
        self._run = run
        self._reader = reader
        self._rereading = rereading
        self._derivations = catalog.derivations()
        self._importable = {
            name: trait
            for each in catalog.rubrics.values()
            for name, trait in each.rubric.traits.items()
            if catalog.trait_holders.get(name) == each.name
        }
        self._stored_turns = ScratchSet()
        self._replaced_texts: dict[str, str] = {}
        self._replaced_ids: list[str] = []

    def store_all(self, staged: StagedMessages, on_progress: OnProgress) -> Intake:
        """Store the input, and count what that did."""
        intake, done = replace(staged.intake), 0

        def report(written: _WrittenPage) -> None:
            nonlocal done
            done += written.messages
            if self._first_scores:
                self._first_scores.count(written.committed)
            on_progress("Storing", done, staged.count)

        # One at a time: two pages would lock their agents in different orders.
        writes = Pipeline(1, report)
        # First, so that a run which is cut short cannot leave the replies without them.
        add_gaps(self._store, staged.gaps())
        for page in staged.pages():
            known = evaluations_by_id(self._store, (each.message.id for each in page))
            new = self._to_add([each for each in page if each.message.id not in known])
            old = [each for each in page if each.message.id in known]
            writes.submit(partial(self._store_page, new, old, known, intake))
        writes.finish()
        _fill_gaps(self._store, staged)
        for links in staged.links():
            followed = read_evaluations(self._store, link_messages(self._store, links))
            self._revise([revision_by(each.message, each, followed=True) for each in followed], intake)
        if self._replaced_texts:
            for ids in in_pages(later_messages(self._store, self._replaced_ids)):
                self._revise(
                    [revision_without(self._replaced_texts, each) for each in read_evaluations(self._store, ids)],
                    intake,
                )
        intake.known = intake.read - intake.new
        return intake

    def _to_add(self, fresh: Sequence[StagedMessage]) -> PageToAdd:
        """Work out the nodes of new messages, with the scores that they bring and those that cost nothing."""
        updates: list[EvaluationUpdate] = []
        to_score = []
        for each in fresh:
            if each.message.scores or self._first_scores:
                unstored = StoredEvaluation.unstored(each.message, followed=each.followed)
                updates += importing(each.message, unstored, self._importable, self._run)
                to_score.append(with_imports(each.message, unstored, self._importable))
        if self._first_scores:
            updates += self._first_scores.of(to_score)
        new = [NewMessage(each.message, self._reader.measure(each.message.content), each.followed) for each in fresh]
        return PageToAdd(new, updates, self._derivations)

    def _store_page(
        self, new: PageToAdd, old: Sequence[StagedMessage], known: Mapping[str, StoredEvaluation], intake: Intake
    ) -> _WrittenPage:
        added, committed = new.write(self._store, self._stored_turns)
        intake.new += added
        intake.imported += committed.imported
        reread = {each.message.id: self._rereading.of(each, known[each.message.id], intake) for each in old}
        if raw := {id: each.stored.message.evidence for id, each in reread.items() if each.needs_redacting}:
            redact_stored(
                self._store, list(raw), self._rereading.redactor, self._reader.measure, self._derivations, raw
            )
        for id, each in reread.items():
            if each.revision and each.revision.forgets:
                self._replaced_texts |= replaced_texts(each.stored.with_context(), each.revision.message)
                self._replaced_ids.append(id)
        if raw or any(each.revision for each in reread.values()):
            self._revise([each.revision for each in reread.values()], intake)
            # A revision may have removed turns that this run had stored.
            self._stored_turns = ScratchSet()
            known = evaluations_by_id(self._store, known)
        updates: list[EvaluationUpdate] = []
        for message in (each.message for each in old if each.message.scores and each.message.id in known):
            if reread[message.id].clashes:
                continue
            intake.not_taken += count_not_taken(message, known[message.id], self._importable)
            updates += importing(message, known[message.id], self._importable, self._run)
        if updates:
            intake.imported += commit(self._store, updates, self._derivations).imported
        return _WrittenPage(len(new) + len(old), committed)

    def _revise(self, revisions: Iterable[Revision | None], intake: Intake) -> None:
        intake.outdated += revise(self._store, list(filter(None, revisions)), self._reader.measure, self._derivations)


def _fill_gaps(store: Store, staged: StagedMessages) -> None:
    """Close the gaps to which the input has a reply. A file that has both a reply and a gap has run the trial twice."""
    by_trial: dict[tuple[str | None, str | None], list[str]] = defaultdict(list)
    for gap in read_gaps(store):
        by_trial[gap.agent, gap.key].append(gap.id)
    beside_a_gap = {(gap.agent, gap.key, gap.source) for gap in staged.gaps()}
    filled: set[str] = set()
    for message in (each.message for each in (staged if by_trial else ())):
        if (message.agent, message.trial_key, message.source) not in beside_a_gap:
            filled.update(by_trial.pop((message.agent, message.trial_key), ()))
    fill_gaps(store, filled)
