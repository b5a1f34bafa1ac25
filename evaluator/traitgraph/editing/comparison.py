"""What `try` and `diff` both report: each trait's shift, and the messages that moved most."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from traitgraph.rubric import fingerprint
from traitgraph.rubric.model import Trait
from traitgraph.stats.paired import Pairs, Shift
from traitgraph.store.evaluations import read_entries, read_judgments
from traitgraph_graph.store import Store

_MOVERS = 5


@dataclass(frozen=True, kw_only=True)
class Mover:
    id: str
    trait: str
    before: float
    after: float
    why_before: str | None
    why_after: str | None
    content: str


@dataclass(frozen=True, kw_only=True)
class Comparison:
    run: str | None
    traits: Mapping[str, Shift]
    movers: Sequence[Mover]
    caveats: Sequence[str]


@dataclass(frozen=True)
class Reading:
    """A score, and where it came from."""

    score: float
    judgment: str
    fingerprint: str


@dataclass
class Opinions:
    """For one message and trait: the controls by fingerprint, and the labels by rater."""

    controls: dict[str, float] = field(default_factory=dict)
    labels: dict[str, tuple[float, str]] = field(default_factory=dict)

    def label(self, trait: Trait) -> float | None:
        mark = fingerprint.scale_mark(trait)
        scores = [score for score, each in self.labels.values() if fingerprint.mark_of(each) == mark]
        return fmean(scores) if scores else None


def read_opinions(store: Store, ids: Sequence[str]) -> Mapping[tuple[str, str], Opinions]:
    """By message and trait. A rater's later label replaces their earlier one."""
    found: dict[tuple[str, str], Opinions] = defaultdict(Opinions)
    for row in store.read("evaluations/opinions", ids=list(ids), purposes=["control", "label"]):
        judgment = row["judgment"]
        wanted = dict(zip(judgment["wanted"], judgment["fingerprints"], strict=True))
        for trait, score in zip(judgment["scored"], judgment["scores"], strict=True):
            if trait in wanted and judgment["purpose"] == "label":
                found[row["id"], trait].labels[judgment["rater"]] = (score, wanted[trait])
            elif trait in wanted:
                found[row["id"], trait].controls[wanted[trait]] = score
    return found


class Tally:
    def __init__(self) -> None:
        self.pairs: dict[str, Pairs] = {}
        self._largest: list[tuple[bool, float, str, str, Reading, Reading]] = []
        self._before: dict[str, set[str]] = defaultdict(set)
        self._after: dict[str, set[str]] = defaultdict(set)

    def of(self, trait: Trait) -> Pairs:
        if trait.name not in self.pairs:
            self.pairs[trait.name] = Pairs(trait.scale)
        return self.pairs[trait.name]

    def add(
        self, id: str, trait: Trait, before: Reading | None, after: Reading, label: float | None, *, edited: bool = True
    ) -> None:
        self.of(trait).add(before.score if before else None, after.score, label)
        self._after[trait.name].add(after.fingerprint)
        if before is None:
            return
        self._before[trait.name].add(before.fingerprint)
        if size := abs(after.score - before.score) / (trait.scale.max - trait.scale.min):
            # Edited traits rank first: the others' largest moves are mostly noise.
            heapq.heappush(self._largest, (edited, size, id, trait.name, before, after))
            if len(self._largest) > _MOVERS:
                heapq.heappop(self._largest)

    def movers(self, store: Store) -> list[Mover]:
        ranked = sorted(self._largest, reverse=True)
        largest = [each[2:] for each in ranked if each[0] == ranked[0][0]]
        entries = read_entries(store, [[id for id, *_ in largest]])
        contents = {entry.message.id: entry.message.content for entry in entries}
        judgments = read_judgments(store, ((id, each.judgment) for id, _, *pair in largest for each in pair))
        return [
            Mover(
                id=id,
                trait=trait,
                before=before.score,
                after=after.score,
                why_before=judgments[before.judgment].get(f"why_{trait}"),
                why_after=judgments[after.judgment].get(f"why_{trait}"),
                content=contents[id],
            )
            for id, trait, before, after in largest
        ]

    def caveats(self) -> list[str]:
        notes = []
        for side, seen in (("before", self._before), ("after", self._after)):
            if mixed := [trait for trait, each in seen.items() if len(each) > 1]:
                notes.append(f'The "{side}" scores of {", ".join(mixed)} come from different wordings or judges.')
        before, after = _flat(self._before.values()), _flat(self._after.values())
        if sides := [
            name for name, each in (("before", before), ("after", after)) if any(map(fingerprint.is_screen, each))
        ]:
            named = " and ".join(f'"{side}"' for side in sides)
            notes.append(f"The {named} scores include the offline screen's, which only counts phrases.")
        if any(fingerprint.kind_of(each) == fingerprint.IMPORTED for each in before - after):
            notes.append('The "before" scores include imported ones, so the shift is also that from judge to judge.')
        if any(_marks(each) != _marks(self._after[trait]) for trait, each in self._before.items()):
            notes.append('The scale or polarity changed, so "before" is converted to the new one.')
        return notes


def _flat(sets: Iterable[set[str]]) -> set[str]:
    return {each for one in sets for each in one}


def _marks(fingerprints: set[str]) -> set[str]:
    return set(map(fingerprint.mark_of, fingerprints))
