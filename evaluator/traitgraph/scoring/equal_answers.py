"""Equal material is judged once: finds the answers that other messages got, or are about to get."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from traitgraph.hashing import digest_of_set
from traitgraph.rubric.material import VisibleParts, sent_hash
from traitgraph.scoring.spec import RunSpec
from traitgraph.scratch import ScratchSet
from traitgraph.store.batches import awaited_material
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import Judgment, answers_to
from traitgraph_graph.store import Store


class EqualAnswers:
    """Keeps track of equal material through one pass over some messages. It finds none unless the run may share.

    With `wait_for_equal`, only the first of several equal messages is asked about, and the rest wait for its answer.
    """

    def __init__(self, store: Store | None, spec: RunSpec, *, wait_for_equal: bool = True) -> None:
        self._store = store
        self._spec = spec
        self._wait_for_equal = wait_for_equal
        self._page: Sequence[StoredEvaluation] = ()
        self._answers: dict[VisibleParts, dict[str, list[Judgment]]] = {}

    def look_at(self, page: list[StoredEvaluation]) -> list[StoredEvaluation]:
        """Take, and return, the evaluations that may be asked about next."""
        self._page, self._answers = page, {}
        return page

    def to(self, evaluation: StoredEvaluation, view: VisibleParts) -> list[Judgment]:
        """Return the stored answers that this run could use for this material, newest first."""
        spec = self._spec
        if not (spec.shares_answers and self._store):
            return []
        if view not in self._answers:
            hashes = {sent_hash(each.message, each.material, view) for each in self._page}
            self._answers[view] = answers_to(self._store, hashes, spec.fingerprints.values())
        if not self._answers[view]:
            return []
        found = self._answers[view].get(sent_hash(evaluation.message, evaluation.material, view), ())
        return [each for each in found if spec.may_reuse(each)]

    def claim(
        self, evaluation: StoredEvaluation, view: VisibleParts, traits: Sequence[str]
    ) -> Literal["ours", "in this run", "in a batch"]:
        """Say who is getting the answer on these traits for this material. If nobody is, it is now this message."""
        if not self._spec.shares_answers:
            return "ours"
        fingerprints = map(self._spec.fingerprints.__getitem__, traits)
        sent = sent_hash(evaluation.message, evaluation.material, view)
        key = _key(sent, fingerprints)
        if (key if self._spec.promotes else sent) in self._in_batches:
            return "in a batch"
        return "ours" if not self._wait_for_equal or self._claimed.add(key) else "in this run"

    @cached_property
    def _claimed(self) -> ScratchSet:
        return ScratchSet()

    @cached_property
    def _in_batches(self) -> ScratchSet:
        """The keys of what open batches ask. For a trial, all the material that they send under its very prompt."""
        if self._store and not self._spec.promotes:
            return ScratchSet(sent for sent, _ in awaited_material(self._store, self._spec.prompt_hash))
        return ScratchSet(_key(*each) for each in (awaited_material(self._store) if self._store else ()))


def _key(sent: str, fingerprints: Iterable[str]) -> str:
    return sent + digest_of_set(frozenset(fingerprints))
