"""What `try` and `diff` both report: each trait's shift, and the messages that moved most."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import Scale, Value
from traitgraph.stats.shifts import PairedScores, Shift, difference
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.judgments import Judgment, read_judgments
from traitgraph_graph.store import Store

_MOVERS = 5


@dataclass(frozen=True, kw_only=True)
class Mover:
    """A message whose score on one trait moved far, with the judge's reasons before and after."""

    id: str
    trait: str
    before: float | str
    after: float | str
    words: tuple[str, str]
    """The two as people say them, such as `pass` and `fail`."""
    why_before: str | None
    why_after: str | None
    content: str


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How scores moved: each trait's shift, and the messages that moved most."""

    run: str | None
    traits: Mapping[str, Shift]
    movers: Sequence[Mover]
    caveats: Sequence[str]


@dataclass(frozen=True)
class SourcedScore:
    """A score, and where it came from."""

    score: Value
    judgment: str
    fingerprint: Fingerprint


class Tally:
    """Takes scores before and after, a message at a time, and keeps only totals and the largest moves."""

    def __init__(self) -> None:
        self.pairs: dict[str, PairedScores] = {}
        self._traits: dict[str, Trait] = {}
        self._largest: list[tuple[bool, float, str, str, SourcedScore, SourcedScore]] = []
        self._before: dict[str, set[Fingerprint]] = defaultdict(set)
        self._after: dict[str, set[Fingerprint]] = defaultdict(set)

    def of(self, trait: Trait) -> PairedScores:
        """Return one trait's totals."""
        if trait.name not in self.pairs:
            self.pairs[trait.name], self._traits[trait.name] = PairedScores(trait.scale, trait.better), trait
        return self.pairs[trait.name]

    def add(
        self,
        id: str,
        trait: Trait,
        before: SourcedScore | None,
        after: SourcedScore,
        label: Value | None,
        *,
        cluster: str | None,
        edited: bool = True,
    ) -> None:
        """Take one message's scores on one trait."""
        self.of(trait).add(before.score if before else None, after.score, label, cluster)
        self._after[trait.name].add(after.fingerprint)
        if before is None:
            return
        self._before[trait.name].add(before.fingerprint)
        step = difference(before.score, after.score)
        # To or from not applicable ranks after any real move.
        if size := 1e-9 * (before.score != after.score) if step is None else abs(step) / trait.scale.width:
            # Edited traits rank first: the others' largest moves are mostly noise.
            heapq.heappush(self._largest, (edited, size, id, trait.name, before, after))
            if len(self._largest) > _MOVERS:
                heapq.heappop(self._largest)

    def movers(self, store: Store) -> list[Mover]:
        """Return the largest moves, with their texts and explanations."""
        ranked = sorted(self._largest, reverse=True)
        largest = [each[2:] for each in ranked if each[0] == ranked[0][0]]
        evaluations = evaluations_by_id(store, (id for id, *_ in largest))
        judgments = read_judgments(store, ((id, each.judgment) for id, _, *pair in largest for each in pair))
        return [
            Mover(
                id=id,
                trait=trait,
                before=before.score,
                after=after.score,
                words=(_word(self.pairs[trait].scale, before.score), _word(self.pairs[trait].scale, after.score)),
                why_before=_why(judgments[before.judgment], self._traits[trait]),
                why_after=_why(judgments[after.judgment], self._traits[trait]),
                content=evaluations[id].message.content,
            )
            for id, trait, before, after in largest
        ]

    def caveats(self) -> list[str]:
        """Return what a reader should know about where the two sides' scores came from."""
        notes = []
        for side, seen in (("before", self._before), ("after", self._after)):
            if mixed := [trait for trait, each in seen.items() if len(each) > 1]:
                notes.append(f'The "{side}" scores of {", ".join(mixed)} come from different wordings or judges.')
        before, after = _flat(self._before.values()), _flat(self._after.values())
        if sides := [
            name for name, each in (("before", before), ("after", after)) if any(one.is_screen for one in each)
        ]:
            named = " and ".join(f'"{side}"' for side in sides)
            notes.append(f"The {named} scores include the offline screen's, which only counts phrases.")
        if any(each.is_imported for each in before - after):
            notes.append('The "before" scores include imported ones, so the shift is also that from judge to judge.')
        if any(_marks(each) != _marks(self._after[trait]) for trait, each in self._before.items()):
            notes.append('The scale or polarity changed, so "before" is converted to the new one.')
        return notes


def _why(judgment: Judgment, trait: Trait) -> str | None:
    return judgment.explanations.get(trait.name, judgment.explanations.get(trait.was or ""))


def _word(scale: Scale, score: Value) -> str:
    return scale.word_for(score if isinstance(score, str) else float(f"{score:.3g}"))


def _flat(sets: Iterable[set[Fingerprint]]) -> set[Fingerprint]:
    return {each for one in sets for each in one}


def _marks(fingerprints: set[Fingerprint]) -> set[str]:
    return {each.scale_mark for each in fingerprints}
