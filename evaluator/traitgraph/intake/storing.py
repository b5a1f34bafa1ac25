"""Store the messages that were read, with the scores that came with them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from traitgraph.intake.counts import Intake
from traitgraph.intake.imports import count_not_taken, importing
from traitgraph.intake.rereading import Rereading
from traitgraph.intake.revising import replaced_texts, revision_by, revision_without
from traitgraph.intake.staging import StagedMessage, StagedMessages
from traitgraph.progress import OnProgress
from traitgraph.scratch import ScratchSet
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import Catalog
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id, read_evaluations
from traitgraph.store.gaps import add_gaps, fill_gaps, read_gaps
from traitgraph.store.ingests import note_seen_again, time_of_the_store, were_all_seen_last
from traitgraph.store.messages import link_messages, unlink_messages
from traitgraph.store.selecting import FIRST_PAGE, in_pages
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.conversations import settle_conversations
from traitgraph.store.writing.new_messages import NewMessage, add_messages, new_message
from traitgraph.store.writing.notes import sync_notes_if_any
from traitgraph.store.writing.pipeline import Pipeline
from traitgraph.store.writing.promotion import commit
from traitgraph.store.writing.redacting import redact_stored
from traitgraph.store.writing.revisions import Revision, later_messages, revise
from traitgraph_graph.store import Store


class InputStorer:
    """Stores one run's input: new messages, changes to known ones, and imported scores."""

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        run: str,
        reader: SignalReader,
        rereading: Rereading,
    ) -> None:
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
        self._now = time_of_the_store(store)
        self._known_ids, self._known_agents = ScratchSet(), set[str | None]()

    def store_all(self, staged: StagedMessages, on_progress: OnProgress, *, may_be_a_rerun: bool = True) -> Intake:
        """Store the input, and count what that did. What an overlapping read of a live log brings again is no rerun."""
        intake, done = replace(staged.intake), 0

        def report(written: int) -> None:
            nonlocal done
            done += written
            on_progress("Storing", done, staged.count)

        # One at a time: two pages would lock their agents in different orders.
        writes = Pipeline(1, report)
        # First, so that a run which is cut short cannot leave the replies without them.
        add_gaps(self._store, staged.gaps())
        for merged in staged.links_of_merged():
            unlink_messages(self._store, merged)
        for page in staged.pages(FIRST_PAGE):
            known = evaluations_by_id(self._store, (each.message.id for each in page))
            for message in (each.message for each in page if each.message.id in known):
                self._known_ids.add(message.id)
                self._known_agents.add(message.agent)
            fresh = (each for each in page if each.message.id not in known)
            new = [
                new_message(each.message, self._reader.measure(each.message.content), followed=each.followed)
                for each in fresh
            ]
            writes.submit(partial(self._store_page, page, new, known, intake))
        writes.finish()
        if may_be_a_rerun:
            self._note_seen_again(intake)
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
        settle_conversations(self._store, lambda *_: report(0))
        if self._known_agents and (intake.new or intake.updated):
            sync_notes_if_any(self._store)
        intake.known = intake.read - intake.new
        return intake

    def _note_seen_again(self, intake: Intake) -> None:
        """Date the messages that the store had already, unless this ingest only repeats the latest one."""
        if self._known_agents and (
            intake.new or not were_all_seen_last(self._store, self._known_ids, self._known_agents)
        ):
            note_seen_again(self._store, self._known_ids, self._now)

    def _store_page(
        self,
        page: Sequence[StagedMessage],
        new: Sequence[NewMessage],
        known: Mapping[str, StoredEvaluation],
        intake: Intake,
    ) -> int:
        intake.new += add_messages(self._store, new, self._stored_turns, self._now)
        old = [each for each in page if each.message.id in known]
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
        for staged in page:
            message = staged.message
            if message.scores and not (message.id in reread and reread[message.id].clashes):
                stored = known.get(message.id) or StoredEvaluation.unstored(message, followed=staged.followed)
                intake.not_taken += count_not_taken(message, stored, self._importable)
                updates += importing(message, stored, self._importable, self._run)
        if updates:
            intake.imported += commit(self._store, updates, self._derivations).imported
        return len(page)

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
