"""Stores a rater's labels one message at a time, and decides whether each was given blind.

The store records who opened which message, so that blindness does not depend on a tab, a restart or the rater's memory.
Every label of a sample counts all the same: lists are sorted by score, so leaving out what a rater has seen would bias
the figure. A label on a message's own page belongs to no sample, but answers one that comes to that message.
"""

from collections.abc import Iterable, Mapping

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.labels.importing import COMMAND
from traitgraph.rubric.fingerprint import LABEL, Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Value
from traitgraph.store.catalog import save_version, version_of
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import Judgment
from traitgraph.store.runs import finish_run, start_run
from traitgraph.store.sightings import seen_among
from traitgraph.store.writing.editor import Editor, edit
from traitgraph.workspace.connection import StoreConnection
from traitgraph_graph.store import Store

_SOURCE = "review"


class LabelWriter:
    """Writes one rater's labels on some traits, for one sample or for none.

    They go into a run like that of a file of labels. It is the same run whenever the rater comes back to the same
    sample under the same wording, so that the list of runs stays short.
    """

    def __init__(
        self, connection: StoreConnection, rubric: Rubric, rater: str, traits: Iterable[str], sample: str | None = None
    ) -> None:
        self._connection, self._rubric, self._rater, self._sample = connection, rubric, rater, sample
        self._traits = list(traits)
        self._run = digest([_SOURCE, rater, sample, version_of(rubric)], 10)
        self._recorded_in: Store | None = None

    def save(
        self, message: StoredEvaluation, trait: str, label: Value, note: str | None, *, has_blind: bool = False
    ) -> bool:
        """Store one label, and say whether it was blind: given for a sample, by a rater who had not opened it.

        Where the rater `has_blind` label there, one that they give after seeing the score leaves that in the sample.
        """
        id = message.message.id

        def add(editor: Editor) -> bool:
            if id not in editor.nodes:
                raise InputError(f"the message {id[:10]} has been deleted, so the label was not saved.")
            # Under the message's lock, and not from memory: another tab may have just shown its scores.
            blind = self._sample is not None and not seen_among(editor.transaction, self._rater, [id])
            sample = self._sample if blind or not has_blind else None
            editor.nodes[id].add_judgment(self._judgment(message, {trait: label}, note, blind, sample))
            return blind

        return edit(self._store(), [id], add, (), self._run)

    def _judgment(
        self, message: StoredEvaluation, labels: Mapping[str, Value], note: str | None, blind: bool, sample: str | None
    ) -> Judgment:
        return Judgment(
            run=self._run,
            purpose="label",
            judge=LABEL,
            text_hash=message.material.text_hash,
            wanted={name: Fingerprint.of_label(self._rubric.traits[name]) for name in labels},
            scores=labels,
            rater=self._rater,
            source=_SOURCE,
            source_digest="",
            note=note,
            sample=sample,
            blind=blind,
        )

    def _store(self) -> Store:
        """Return the store, with the run in it. After a new connection that may be another store, from a backup."""
        store = self._connection.required_store()
        if store is not self._recorded_in:
            versions = [save_version(store, self._rubric)]
            start_run(store, self._run, COMMAND, rubric=self._rubric, traits=self._traits, versions=versions)
            finish_run(store, self._run, "finished")
            self._recorded_in = store
        return store
