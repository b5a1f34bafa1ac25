"""Store the messages that were read, with the scores that came with them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from traitgraph.progress import OnProgress
from traitgraph.runs.imports import count_not_taken, importing
from traitgraph.runs.intake import Intake
from traitgraph.runs.revising import has_other_text, replaced_texts, revision_by, revision_without
from traitgraph.runs.staging import StagedMessage, StagedMessages
from traitgraph.scratch import ScratchSet
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import Catalog
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id, read_evaluations
from traitgraph.store.messages import NewMessage, add_messages, link_messages
from traitgraph.store.pipeline import Pipeline
from traitgraph.store.promotion import commit
from traitgraph.store.revisions import Revision, later_messages, revise
from traitgraph.store.selecting import in_pages
from traitgraph.store.updates import EvaluationUpdate
from traitgraph_graph.store import Store


class InputStorer:
    """Stores one run's input: new messages, changes to known ones, and imported scores."""

    def __init__(
        self, store: Store, catalog: Catalog, run: str, reader: SignalReader, *, replace_text: bool = False
    ) -> None:
        self._store = store
        self._run = run
        self._reader = reader
        self._replace_text = replace_text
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

        def report(messages: int) -> None:
            nonlocal done
            done += messages
            on_progress("Storing", done, staged.count)

        # One at a time: two pages would lock their agents in different orders.
        writes = Pipeline(1, report)
        for page in staged.pages():
            known = evaluations_by_id(self._store, (each.message.id for each in page))
            fresh = (each for each in page if each.message.id not in known)
            new = [
                NewMessage(each.message, self._reader.measure(each.message.content), each.followed) for each in fresh
            ]
            writes.submit(partial(self._store_page, page, new, known, intake))
        writes.finish()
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

    def _store_page(
        self,
        page: Sequence[StagedMessage],
        new: Sequence[NewMessage],
        known: Mapping[str, StoredEvaluation],
        intake: Intake,
    ) -> int:
        intake.new += add_messages(self._store, new, self._stored_turns)
        revisions = []
        for each in page:
            stored = known.get(each.message.id)
            if stored and (revision := counted_revision(each, stored, intake, replace_text=self._replace_text)):
                revisions.append(revision)
                if revision.forgets:
                    self._replaced_texts |= replaced_texts(stored.with_context(), revision.message)
                    self._replaced_ids.append(each.message.id)
        if revisions:
            self._revise(revisions, intake)
            # A revision may have removed turns that this run had stored.
            self._stored_turns = ScratchSet()
            known = evaluations_by_id(self._store, known)
        updates: list[EvaluationUpdate] = []
        for each in (each for each in page if each.message.scores):
            stored = known.get(each.message.id) or StoredEvaluation.unstored(each.message, followed=each.followed)
            intake.not_taken += count_not_taken(each.message, stored, self._importable)
            updates += importing(each.message, stored, self._importable, self._run)
        if updates:
            intake.imported += commit(self._store, updates, self._derivations).promoted
        return len(page)

    def _revise(self, revisions: Iterable[Revision | None], intake: Intake) -> None:
        intake.outdated += revise(self._store, list(filter(None, revisions)), self._reader.measure, self._derivations)


def counted_revision(
    staged: StagedMessage, stored: StoredEvaluation, intake: Intake, *, replace_text: bool
) -> Revision | None:
    """Return what the input changes in a known message, and count that in `intake`."""
    revision = revision_by(staged.message, stored, followed=staged.followed, replace_text=replace_text)
    if revision and revision.new_words:
        grown = len(staged.message.content) > len(stored.message.content)
        intake.updated += grown
        intake.replaced += not grown
    elif has_other_text(staged.message, stored.message):
        intake.other_text += 1
    # To lose its ending as its conversation goes on is no news.
    elif (
        revision
        and revision.new_context
        and (revision.followed == stored.material.followed or not stored.material.has_context)
    ):
        intake.with_new_context += 1
    return revision
