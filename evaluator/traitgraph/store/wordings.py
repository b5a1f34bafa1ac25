"""From a stored fingerprint back to the words and the judge behind it."""

from collections.abc import Iterator, Sequence
from functools import cache

from traitgraph.rubric.fingerprint import Fingerprint, scale_mark
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.store.catalog import load_version
from traitgraph.store.runs import Run
from traitgraph_graph.store import Store


class Wordings:
    """The past wordings of a store's rubrics, each loaded once. `known` are looked at before any is loaded."""

    def __init__(self, store: Store, runs: Sequence[Run], known: Sequence[Rubric] = ()) -> None:
        self._runs = runs
        self._known = known
        self.version = cache(lambda version: load_version(store, version))
        self.scale_of = cache(self._scale_of)

    def run_behind(self, fingerprint: Fingerprint) -> Run | None:
        """Return the latest run that judged by this fingerprint. Imported scores have none."""
        return next((run for run in self._runs if fingerprint.original() in run.fingerprints), None)

    def _scale_of(self, trait: str, mark: str) -> Trait | None:
        found = (rubric.traits[trait] for rubric in self._rubrics() if trait in rubric.traits)
        return next((each for each in found if scale_mark(each) == mark), None)

    def on_scale_of(self, trait: Trait, score: float | None, fingerprint: Fingerprint) -> float | None:
        """Return a stored score as it would read on this trait's scale and polarity."""
        theirs = None if score is None else self.scale_of(trait.name, fingerprint.scale_mark)
        return None if score is None or theirs is None else convert(score, theirs, trait)

    def _rubrics(self) -> Iterator[Rubric]:
        yield from self._known
        yield from (self.version(run.rubric_version) for run in self._runs if run.rubric_version)


def convert(score: float, theirs: Trait, ours: Trait) -> float:
    """Return the score on our scale and polarity that is as good as this one on theirs."""
    if (theirs.scale.min, theirs.scale.max, theirs.polarity) == (ours.scale.min, ours.scale.max, ours.polarity):
        return score
    goodness = theirs.goodness(score)
    share = goodness if ours.polarity == "positive" else 1 - goodness
    return ours.scale.min + share * (ours.scale.max - ours.scale.min)
