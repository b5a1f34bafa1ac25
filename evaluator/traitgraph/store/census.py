"""How many messages hold each fingerprint of each trait."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.properties import FINGERPRINT
from traitgraph.store.selecting import FingerprintsByTrait, narrowing
from traitgraph_graph.store import Store


@dataclass(frozen=True)
class Census:
    """The selected messages, counted in groups that have the same fingerprint on each trait."""

    traits: tuple[str, ...]
    groups: Mapping[tuple[Fingerprint, ...], int]

    @property
    def messages(self) -> int:
        return sum(self.groups.values())

    def of(self, trait: str) -> Counter[Fingerprint]:
        """Return how many messages have each fingerprint of one trait."""
        at = self.traits.index(trait)
        counts: Counter[Fingerprint] = Counter()
        for group, messages in self.groups.items():
            counts[group[at]] += messages
        return counts

    def having(self, wanted: FingerprintsByTrait) -> int:
        """Return how many messages have, for some trait, one of the fingerprints given."""
        return sum(
            messages
            for group, messages in self.groups.items()
            if any(stored in wanted.get(trait, ()) for trait, stored in zip(self.traits, group, strict=True))
        )

    def caveats(self, traits: Sequence[str] | None = None) -> list[str]:
        """Return the warnings that need no rubric: of offline scores, and of mixed wordings."""
        stored = {trait: set(self.of(trait)) - {MISSING} for trait in (self.traits if traits is None else traits)}
        screened = [trait for trait, each in stored.items() if any(one.is_screen for one in each)]
        mixed = [trait for trait, each in stored.items() if len(each) > 1]
        notes = []
        if screened:
            notes.append(f"Scores of {_named(screened)} include the offline screen's, which only counts phrases.")
        if mixed:
            notes.append(f"Scores of {_named(mixed)} come from different wordings or judges: see `traitgraph status`.")
        return notes


def take_census(store: Store | None, traits: Iterable[str], selection: Selection = EVERYTHING) -> Census:
    """Count the selected messages by their fingerprints, in one scan."""
    traits = tuple(traits)
    if store is None:
        return Census(traits, {})
    keys, within = [FINGERPRINT.key(trait) for trait in traits], narrowing(store, selection)
    rows = store.read("evaluations/census", within, keys=keys, quick=True)
    if not all(row["steady"] for row in rows):
        rows = store.read("evaluations/census", within, keys=keys, quick=False)
    groups: Counter[tuple[Fingerprint, ...]] = Counter()
    for row in rows:
        groups[tuple(map(Fingerprint.stored, row["fingerprints"]))] += row["messages"]
    return Census(traits, groups)


def _named(traits: list[str]) -> str:
    return ", ".join(traits) if len(traits) <= 4 else f"{len(traits)} traits"
