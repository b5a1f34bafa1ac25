"""Did scores move by more than the judge's noise? A paired t test, with Holm's correction across traits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from math import sqrt

from traitgraph.rubric.scales import Scale

ALPHA = 0.05
_NEGLIGIBLE = 1e-9


@cache
def t95() -> list[float | None]:
    """Return Student's t for a 95% interval, by degrees of freedom, for Cypher. Past the end it is 1.96."""
    from scipy.special import stdtrit

    return [None, *map(float, stdtrit(range(1, 1000), 0.975))]


@dataclass
class Moments:
    """A running mean and variance (Welford's), so that no list of scores is held."""

    n: int = 0
    mean: float = 0.0
    squares: float = 0.0
    nonzero: int = 0

    def add(self, value: float) -> None:
        """Take one more value into account."""
        self.n += 1
        self.nonzero += abs(value) > _NEGLIGIBLE
        step = value - self.mean
        self.mean += step / self.n
        self.squares += step * (value - self.mean)

    @property
    def error(self) -> float:
        """The standard error of the mean. It needs two values."""
        return sqrt(max(0.0, self.squares) / (self.n - 1) / self.n)

    @property
    def root_mean_square(self) -> float:
        return sqrt(max(0.0, self.squares) / self.n + self.mean**2)

    def p_value(self) -> float:
        """Return the p value of a t test against a mean of zero.

        It is never below what `nonzero` coin tosses could give. Without that floor, a few equal differences on a
        whole-number scale would have no variance and pass for certainty.
        """
        from scipy.special import stdtr

        floor = min(1.0, 2.0 ** (1 - self.nonzero))
        if self.n < 2 or self.error < _NEGLIGIBLE:
            return floor
        return max(floor, 2 * float(stdtr(self.n - 1, -abs(self.mean) / self.error)))

    def margin(self, scale: Scale) -> float | None:
        """Return half of a 95% interval for the mean.

        It is never narrower than one step of the scale on the share of messages that a sample of this size could
        miss altogether. A scale with no step is taken to move by quarters.
        """
        from scipy.special import stdtrit

        if self.n < 2:
            return None
        unseen = (scale.step or (scale.max - scale.min) / 4) * (1 - ALPHA ** (1 / self.n))
        return max(float(unseen), float(stdtrit(self.n - 1, 1 - ALPHA / 2)) * self.error)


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
    """How far two judgments under the same wording differ (root mean square). `None` with no control."""
    moved: bool
    """Whether the shift passes the test, corrected for the number of traits."""
    to_labels: float | None = None
    """The change in mean distance from people's labels. Below zero is closer."""
    labelled: int = 0
    to_labels_moved: bool = False


@dataclass
class PairedScores:
    """One trait's scores before and after."""

    scale: Scale
    before: Moments = field(default_factory=Moments)
    shift: Moments = field(default_factory=Moments)
    unpaired: Moments = field(default_factory=Moments)
    noise: Moments = field(default_factory=Moments)
    to_labels: Moments = field(default_factory=Moments)

    def add(self, before: float | None, after: float, label: float | None = None) -> None:
        """Take one message's scores, and people's label if it has one."""
        if before is None:
            self.unpaired.add(after)
            return
        self.before.add(before)
        self.shift.add(after - before)
        if label is not None:
            self.to_labels.add(abs(after - label) - abs(before - label))


def compare(traits: Mapping[str, PairedScores]) -> dict[str, Shift]:
    """Return each trait's shift, tested with a correction for the number of traits."""
    moved = holm({name: pairs.shift.p_value() for name, pairs in traits.items() if pairs.shift.n})
    closer = holm({name: pairs.to_labels.p_value() for name, pairs in traits.items() if pairs.to_labels.n})
    return {name: _shift(pairs, moved=name in moved, closer=name in closer) for name, pairs in traits.items()}


def holm(p_values: Mapping[str, float]) -> set[str]:
    """Return the tests that pass, with at most an `ALPHA` chance that any of them does so by luck."""
    passed: set[str] = set()
    for name in sorted(p_values, key=p_values.__getitem__):
        if p_values[name] > ALPHA / (len(p_values) - len(passed)):
            break
        passed.add(name)
    return passed


def _shift(pairs: PairedScores, *, moved: bool, closer: bool) -> Shift:
    n, shift, margin = pairs.shift.n, pairs.shift.mean, pairs.shift.margin(pairs.scale)
    # Rounded, so that the last digit shown does not depend on the order in which the scores were added.
    before, after, shift = (round(each, 12) for each in (pairs.before.mean, pairs.before.mean + shift, shift))
    width = pairs.scale.max - pairs.scale.min
    return Shift(
        n=n,
        differ=pairs.shift.nonzero,
        before=before if n else None,
        after=after if n else pairs.unpaired.mean if pairs.unpaired.n else None,
        shift=shift if n else None,
        interval=None if margin is None else (max(-width, shift - margin), min(width, shift + margin)),
        noise=pairs.noise.root_mean_square if pairs.noise.n else None,
        moved=moved,
        to_labels=pairs.to_labels.mean if pairs.to_labels.n else None,
        labelled=pairs.to_labels.n,
        to_labels_moved=closer,
    )


@dataclass(frozen=True)
class Projection:
    """The mean that re-scoring every selected message would give."""

    mean: float
    interval: tuple[float, float] | None


def project(sample: Moments, base: float, population: int, scale: Scale) -> Projection | None:
    """Return the mean that a full re-score would give, from a sample's differences to scores whose mean is `base`.

    A re-score reuses the sample's answers, so only the rest of the population is uncertain.
    """
    if not sample.n:
        return None
    rest = max(0.0, 1 - sample.n / population)
    margin = sample.margin(scale) if rest else 0.0

    def within(value: float) -> float:
        return min(scale.max, max(scale.min, value))

    mean = base + sample.mean
    if margin is None:
        return Projection(within(mean), None)
    return Projection(within(mean), (within(mean - margin * sqrt(rest)), within(mean + margin * sqrt(rest))))
