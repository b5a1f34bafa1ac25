"""From a stored fingerprint back to the words and the judge behind it."""

from collections.abc import Iterator, Sequence
from functools import cache

from traitgraph.rubric.fingerprint import Fingerprint, scale_mark, screening, wording
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import Value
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

    def trait_behind(self, fingerprint: Fingerprint) -> tuple[Rubric, Trait] | None:
        """Return the wording that a judge's score was given under, whatever its trait is called now."""
        run = self.run_behind(fingerprint)
        if run is None or run.rubric_version is None:
            return None
        rubric = self.version(run.rubric_version)
        return rubric, list(rubric.traits.values())[run.fingerprints.index(fingerprint.original())]

    def edits_since(
        self, fingerprint: Fingerprint, rubric: Rubric, trait: Trait, *, screen: bool
    ) -> list[tuple[str, str, str]]:
        """Return each part of a trait's wording that differs from a score's, with its text then and now.

        With `screen`, what the offline screen goes by counts too.
        """
        if (old := self.trait_behind(fingerprint)) is None:
            return []
        then, now = (
            {"name": one.name} | wording(whole, one) | (screening(one) if screen else {})
            for whole, one in (old, (rubric, trait))
        )
        return [(part, then.get(part, ""), now.get(part, "")) for part in then | now if then.get(part) != now.get(part)]

    def on_scale_of(self, trait: Trait, score: Value | None, fingerprint: Fingerprint) -> Value | None:
        """Return a stored score as it would read on this trait's scale and polarity, if it can be read so."""
        theirs = None if score is None else self.scale_of(trait.name, fingerprint.scale_mark)
        return None if score is None or theirs is None else convert(score, theirs, trait)

    def _rubrics(self) -> Iterator[Rubric]:
        yield from self._known
        yield from (self.version(run.rubric_version) for run in self._runs if run.rubric_version)


def convert(score: Value, theirs: Trait, ours: Trait) -> Value | None:
    """Return the score on our scale and polarity that is as good as this one on theirs. Types are never converted."""
    if theirs.scale.type != ours.scale.type:
        return None
    if isinstance(score, str) or scale_mark(theirs) == scale_mark(ours):
        return score
    goodness = theirs.goodness(score)
    share = goodness if ours.polarity == "positive" else 1 - goodness
    return ours.scale.min + share * ours.scale.width
