"""Did scores move by more than the judge's noise? Each trait is tested, with Holm's correction across them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import sqrt

from traitgraph.rubric.scales import NOT_APPLICABLE, Scale, Value
from traitgraph.stats.basics import Moments, holm
from traitgraph.stats.paired import ClusteredPairs


@dataclass(frozen=True, kw_only=True)
class Shift:
    """How far one trait's scores moved, and whether that is more than noise."""

    n: int
    """The messages that have a score both before and after."""
    differ: int
    """How many of them have another score after than before."""
    before: float | None
    after: float | None
    shift: float | None
    interval: tuple[float, float] | None
    """95%, for this trait by itself."""
    noise: float | None
    """How far two judgments under the same wording differ (root mean square; for choices, how often).

    `None` with no control.
    """
    moved: bool
    """Whether the shift passes the test, corrected for the number of traits."""
    to_labels: float | None = None
    """The change in mean distance from people's labels. Below zero is closer."""
    labelled: int = 0
    to_labels_moved: bool = False
    shares: Mapping[str, tuple[float, float]] | None = None
    """For a trait with choices, which has no mean: each choice's share before and after."""
    better: str | None = None
    """Which scores are good ones: `higher` or `lower`."""
    not_applicable: tuple[int, int] = (0, 0)
    """How many messages it did not apply to, before and after. They are not among the `n`."""


@dataclass
class PairedScores:
    """One trait's scores before and after."""

    scale: Scale
    better: str | None = None
    before: Moments = field(default_factory=Moments)
    shift: ClusteredPairs = field(default_factory=ClusteredPairs)
    unpaired: Moments = field(default_factory=Moments)
    noise: Moments = field(default_factory=Moments)
    to_labels: ClusteredPairs = field(default_factory=ClusteredPairs)
    switches: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How many messages went from one choice to another."""
    by_choice: defaultdict[str, ClusteredPairs] = field(default_factory=lambda: defaultdict(ClusteredPairs))
    differ: int = 0
    not_applicable: list[int] = field(default_factory=lambda: [0, 0])

    def add(self, before: Value | None, after: Value, label: Value | None = None, cluster: str | None = None) -> None:
        """Take one message's scores, people's label if it has one, and its case or conversation."""
        self.not_applicable[0] += before == NOT_APPLICABLE
        self.not_applicable[1] += after == NOT_APPLICABLE
        if before in (None, NOT_APPLICABLE) and not isinstance(after, str):
            self.unpaired.add(after)
        if before is None or (step := difference(before, after)) is None:
            return
        self.shift.add_one(step, cluster)
        self.differ += abs(step) > 1e-9
        if isinstance(before, str) and isinstance(after, str):
            self.switches[before, after] += 1
            for choice in self.scale.choices:
                self.by_choice[choice].add_one((after == choice) - (before == choice), cluster)
        elif not isinstance(before, str):
            self.before.add(before)
        if label is not None and (later := difference(label, after)) is not None:
            self.to_labels.add_one(abs(later) - abs(difference(label, before) or 0.0), cluster)

    def add_noise(self, first: Value, second: Value) -> None:
        """Take two judgments of one message under the same wording."""
        if (step := difference(first, second)) is not None:
            self.noise.add(step)

    def shares(self) -> dict[str, tuple[float, float]]:
        """Return each choice's share of the paired messages, before and after."""
        sides: tuple[Counter[str], Counter[str]] = Counter(), Counter()
        for pair, messages in self.switches.items():
            for side, choice in zip(sides, pair, strict=True):
                side[choice] += messages
        made = sorted({*sides[0], *sides[1]})
        return {choice: (sides[0][choice] / self.shift.pairs, sides[1][choice] / self.shift.pairs) for choice in made}

    def p_value(self) -> float:
        """Return the p value of no change. For choices it is that of the choice that moved most, times their number."""
        if self.scale.is_numeric:
            return self.shift.p_value()
        found = [self.by_choice[choice].p_value() for choice in self.shares()]
        return min(1.0, min(found) * len(found))


def difference(before: Value, after: Value) -> float | None:
    """Return how far a score moved: 1 between any two choices, and `None` to or from not applicable."""
    if NOT_APPLICABLE in (before, after):
        return None
    return float(before != after) if isinstance(before, str) or isinstance(after, str) else after - before


def compare(traits: Mapping[str, PairedScores]) -> dict[str, Shift]:
    """Return each trait's shift, tested with a correction for the number of traits."""
    moved = holm({name: pairs.p_value() for name, pairs in traits.items() if pairs.shift.pairs})
    closer = holm({name: pairs.to_labels.p_value() for name, pairs in traits.items() if pairs.to_labels.pairs})
    return {name: _shift(pairs, moved=name in moved, closer=name in closer) for name, pairs in traits.items()}


def _shift(pairs: PairedScores, *, moved: bool, closer: bool) -> Shift:
    n, shift, margin = pairs.shift.pairs, pairs.shift.difference, pairs.shift.margin(pairs.scale.notch)
    # Rounded, so that the last digit shown does not depend on the order in which the scores were added.
    before, after, shift = (round(each, 12) for each in (pairs.before.mean, pairs.before.mean + shift, shift))
    width = pairs.scale.width
    found = Shift(
        n=n,
        differ=pairs.differ,
        before=before if n else None,
        after=after if n else pairs.unpaired.mean if pairs.unpaired.n else None,
        shift=shift if n else None,
        interval=None if margin is None else (max(-width, shift - margin), min(width, shift + margin)),
        noise=pairs.noise.root_mean_square if pairs.noise.n else None,
        moved=moved,
        to_labels=pairs.to_labels.difference if pairs.to_labels.pairs else None,
        labelled=pairs.to_labels.pairs,
        to_labels_moved=closer,
        better=pairs.better,
        not_applicable=(pairs.not_applicable[0], pairs.not_applicable[1]),
    )
    if pairs.scale.is_numeric:
        return found
    noise = pairs.noise.mean if pairs.noise.n else None
    return replace(found, before=None, after=None, shift=None, interval=None, noise=noise, shares=pairs.shares())


@dataclass(frozen=True)
class Projection:
    """The mean that re-scoring every selected message would give."""

    mean: float
    interval: tuple[float, float] | None


def project(sample: ClusteredPairs, base: float, population: int, scale: Scale) -> Projection | None:
    """Return the mean that a full re-score would give, from a sample's differences to scores whose mean is `base`.

    A re-score reuses the sample's answers, so only the rest of the population is uncertain.
    """
    if not sample.pairs:
        return None
    rest = max(0.0, 1 - sample.pairs / population)
    margin = sample.margin(scale.notch) if rest else 0.0
    mean = base + sample.difference
    if margin is None:
        return Projection(scale.clamped(mean), None)
    margin *= sqrt(rest)
    return Projection(scale.clamped(mean), (scale.clamped(mean - margin), scale.clamped(mean + margin)))
