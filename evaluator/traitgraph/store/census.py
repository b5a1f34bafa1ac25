"""How many messages hold each fingerprint of each trait."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING
from traitgraph.selection import EVERYTHING, Selection, bounded
from traitgraph_graph.store import Store


@dataclass(frozen=True)
class Census:
    traits: tuple[str, ...]
    groups: Mapping[tuple[str, ...], int]

    @property
    def messages(self) -> int:
        return sum(self.groups.values())

    def of(self, trait: str) -> Counter[str]:
        at = self.traits.index(trait)
        counts: Counter[str] = Counter()
        for group, messages in self.groups.items():
            counts[group[at]] += messages
        return counts

    def taken_by(self, takes: Mapping[str, frozenset[str]]) -> int:
        return sum(
            messages
            for group, messages in self.groups.items()
            if any(stored in takes.get(trait, ()) for trait, stored in zip(self.traits, group, strict=True))
        )

    def caveats(self, traits: Sequence[str] | None = None) -> list[str]:
        """What a reader of any summary of these scores should be told."""
        stored = {trait: set(self.of(trait)) - {MISSING} for trait in (self.traits if traits is None else traits)}
        screened = [trait for trait, each in stored.items() if any(map(fingerprint.is_screen, each))]
        mixed = [trait for trait, each in stored.items() if len(each) > 1]
        notes = []
        if screened:
            notes.append(f"Scores of {_named(screened)} include the offline screen's, which only counts phrases.")
        if mixed:
            notes.append(f"Scores of {_named(mixed)} come from different wordings or judges: see `traitgraph status`.")
        return notes


def take_census(store: Store | None, traits: Iterable[str], selection: Selection = EVERYTHING) -> Census:
    traits = tuple(traits)
    if store is None:
        return Census(traits, {})
    arguments = {"keys": [f"fp_{trait}" for trait in traits], **bounded(store, selection)}
    rows = store.read("evaluations/census", quick=True, **arguments)
    if not all(row["steady"] for row in rows):
        rows = store.read("evaluations/census", quick=False, **arguments)
    groups: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        groups[tuple(each or MISSING for each in row["fingerprints"])] += row["messages"]
    return Census(traits, groups)


def _named(traits: list[str]) -> str:
    return ", ".join(traits) if len(traits) <= 4 else f"{len(traits)} traits"
