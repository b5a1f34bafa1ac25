"""How many messages hold each fingerprint of each trait."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.rubric.model import Unit
from traitgraph.sample_parts import rate_of, was_judged_whole
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.gaps import count_gaps
from traitgraph.store.properties import FINGERPRINT, SCORE, names_mentioned
from traitgraph.store.selecting import FingerprintsByTrait, cypher_filter
from traitgraph_graph.store import Row, Store

_NEARLY_EQUAL = 1.2
"""Up to this ratio between their weights, parts count as alike whatever their rates."""


@dataclass(frozen=True)
class Census:
    """The selected messages, counted in groups that have the same fingerprint on each trait."""

    traits: tuple[str, ...]
    groups: Mapping[tuple[Fingerprint, ...], int]
    not_applicable: Counter[tuple[str, Fingerprint]] = field(default_factory=Counter)
    """By trait and fingerprint, the messages whose answer is that the trait does not apply."""
    without_context: Counter[tuple[str, Fingerprint]] = field(default_factory=Counter)
    """By trait and fingerprint, the messages whose context is not known."""
    renamed: Counter[str] = field(default_factory=Counter)
    """By trait, the messages that are counted by the score of its earlier name."""
    digests: dict[str, tuple[Fingerprint, ...]] = field(default_factory=dict)
    """The fingerprints that each digest stands for, the commonest first. Not every message has a digest."""
    gaps: int = 0
    """The selected empty replies and crashed trials, which are no messages."""
    ends: "Census | None" = None
    """The same of the messages that end a conversation, which hold its scores."""

    unsampled: "Census | None" = None
    """The same of the messages that are outside the share which a judge is asked about."""
    parts: Mapping[str | None, "Census"] = field(default_factory=dict)
    """The same of each part that was sampled alike, and under `None` of the rest. Empty if nothing was sampled."""

    def weights(self, traits: Iterable[str]) -> dict[str, float]:
        """Return, by part, how many messages each one that has all these traits stands for. `""` is for the rest."""
        lacking = {name: [MISSING] for name in traits}
        scored = {name: part.messages - part.having(lacking) for name, part in self.parts.items()}
        return {name or "": self.parts[name].messages / n if name else 1.0 for name, n in scored.items() if n}

    def is_sampled_unevenly(self, traits: Collection[str], *, with_gaps: bool = False) -> bool:
        """Say whether a figure without weights would lean to one part. Gaps are never left out, so they are a part."""
        weights = self.weights(traits) | ({"": 1.0} if with_gaps else {})
        # Parts at one rate get weights that differ by chance, the more so the smaller they are.
        rates = {
            1.0 if not part or (was_judged_whole(part) and weights[part] == 1) else rate_of(part) for part in weights
        }
        return bool(self.unsampled) and len(rates) > 1 and max(weights.values()) > _NEARLY_EQUAL * min(weights.values())

    def note_on_sampling(self, traits: Collection[str]) -> str | None:
        """Return what a reader must know if some messages lack one of these traits as they are outside the sample."""
        if not (left_out := self.messages - self.without_unsampled(traits).messages):
            return None
        note = f"Only a random sample was judged, which leaves out {left_out:,} messages."
        weighted = " Its parts count by their whole size in means and shares."
        return note + weighted * (len(self.parts) > 1)

    def without_unsampled(self, judged_traits: Iterable[str]) -> "Census":
        """Return the census without the messages that lack one of these traits as they were left out at random."""
        places = [self.traits.index(name) for name in judged_traits if name in self.traits]
        if not (self.unsampled and places):
            return self
        out = {group: n for group, n in self.unsampled.groups.items() if any(group[at] == MISSING for at in places)}
        return replace(
            self,
            groups=Counter(self.groups) - Counter(out),
            without_context=self.without_context - self.unsampled.without_context,
            ends=self.ends and self.ends.without_unsampled(self.traits[at] for at in places),
            unsampled=None,
        )

    def in_unit(self, unit: Unit) -> "Census":
        """Return the census of what a trait with this unit is asked about."""
        return self.ends if self.ends and unit == "conversation" else self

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

    def scales_of(self, trait: str) -> int:
        """Return on how many different scales a trait's scores are."""
        return len({each.scale_mark for each in self.of(trait) if each != MISSING})

    def having(self, wanted: FingerprintsByTrait) -> int:
        """Return how many messages have, for some trait, one of the fingerprints given."""
        return sum(
            messages
            for group, messages in self.groups.items()
            if any(stored in wanted.get(trait, ()) for trait, stored in zip(self.traits, group, strict=True))
        )

    def plus(self, other: "Census") -> "Census":
        """Return the census of these messages and another's, which must be on the same traits."""
        return Census(
            self.traits,
            Counter(self.groups) + Counter(other.groups),
            self.not_applicable + other.not_applicable,
            self.without_context + other.without_context,
            self.renamed + other.renamed,
            self.digests | other.digests,
            self.gaps + other.gaps,
            self.ends and other.ends and self.ends.plus(other.ends),
        )

    def corrections(self, traits: Sequence[str] | None = None) -> int:
        """Return how many scores were set by hand."""
        counted = self.traits if traits is None else traits
        return sum(messages for trait in counted for each, messages in self.of(trait).items() if each.is_correction)

    def without_corrections(self) -> "Census":
        """Return the census with the scores that were set by hand counted as missing."""
        groups: Counter[tuple[Fingerprint, ...]] = Counter()
        for group, messages in self.groups.items():
            groups[tuple(MISSING if each.is_correction else each for each in group)] += messages
        return replace(self, groups=groups)

    def caveats(self, traits: Sequence[str] | None = None) -> list[str]:
        """Return the warnings that need no rubric: of gaps, offline scores, mixed wordings and corrections."""
        stored = {trait: set(self.of(trait)) - {MISSING} for trait in (self.traits if traits is None else traits)}
        screened = [trait for trait, each in stored.items() if any(one.is_screen for one in each)]
        mixed = [
            trait
            for trait, each in stored.items()
            if len({one.original() for one in each if not one.is_correction}) > 1
        ]
        notes = [f"Empty replies and crashed trials have no score, and are left out ({self.gaps:,})."] * bool(self.gaps)
        notes += filter(None, [self.note_on_sampling(stored)])
        if screened:
            notes.append(
                f"Scores of {named_briefly(screened)} include the offline screen's, which only counts phrases."
            )
        if mixed:
            notes.append(
                f"Scores of {named_briefly(mixed)} come from different wordings or judges: see `traitgraph status`."
            )
        if corrected := self.corrections(traits):
            notes.append(f"Scores that were corrected by hand are counted ({corrected:,}).")
        return notes


def take_census(
    store: Store | None,
    traits: Iterable[str],
    selection: Selection = EVERYTHING,
    *,
    renames: Mapping[str, str] | None = None,
) -> Census:
    """Count the selected messages by their fingerprints, in one scan.

    Where a trait has no score, that of its earlier name in `renames` counts.
    """
    wanted, renames = tuple(traits), renames or {}
    if store is None:
        return Census(wanted, {})
    names, within = [*wanted, *renames.values()], cypher_filter(store, selection)
    read = partial(
        store.read,
        "evaluations/census",
        within,
        keys=list(map(FINGERPRINT.key, names)),
        scores=list(map(SCORE.key, names)),
    )
    rows = read(quick=True)
    rows = rows if all(row["steady"] for row in rows) else read(quick=False)

    def counted(own: Sequence[Row]) -> Census:
        unsampled = [row for row in own if row["unsampled"]]
        parts = {row["part"] for row in own}
        return replace(
            _counted(own, wanted, renames),
            unsampled=_counted(unsampled, wanted, renames) if unsampled else None,
            parts={
                part: _counted([row for row in own if row["part"] == part], wanted, renames)
                for part in parts
                if any(parts)
            },
        )

    whole, ends = counted(rows), counted([row for row in rows if not row["followed"]])
    if whole.parts and names_mentioned(selection.where or ""):
        # A condition on a score selects only judged messages, which hides how many they stand for.
        wider = take_census(store, wanted, replace(selection, where=None, limit=None), renames=renames)
        whole, ends = replace(whole, parts=wider.parts), replace(ends, parts=wider.in_unit("conversation").parts)
    return replace(whole, ends=ends, gaps=count_gaps(store, selection))


def _counted(rows: Sequence[Row], traits: tuple[str, ...], renames: Mapping[str, str]) -> Census:
    groups: Counter[tuple[Fingerprint, ...]] = Counter()
    census, names = Census(traits, groups), [*traits, *renames.values()]
    for row in sorted(rows, key=lambda row: -row["messages"]):
        stored, empty = dict(zip(names, row["fingerprints"], strict=True)), dict(zip(names, row["empty"], strict=True))
        group = []
        for trait in census.traits:
            name = renames[trait] if trait in renames and not stored[trait] and stored[renames[trait]] else trait
            group.append(fingerprint := Fingerprint.stored(stored[name]))
            if name != trait:
                census.renamed[trait] += row["messages"]
            if fingerprint != MISSING and empty[name]:
                census.not_applicable[trait, fingerprint] += row["messages"]
            if not row["has_context"]:
                census.without_context[trait, fingerprint] += row["messages"]
        groups[tuple(group)] += row["messages"]
        if row["digest"]:
            census.digests[row["digest"]] = tuple(Fingerprint.stored(stored[trait]) for trait in census.traits)
    return census


def named_briefly(traits: list[str]) -> str:
    """Return the names of a few traits, or the number of many."""
    return ", ".join(traits) if len(traits) <= 4 else f"{len(traits)} traits"
