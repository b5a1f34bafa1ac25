"""What a calibration measures. The arithmetic is in `statistics`, which needs numpy and is imported late."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal


@dataclass(frozen=True, kw_only=True, slots=True)
class Labelled:
    """One message's labels on one trait, beside the judge's score."""

    id: str
    labels: Mapping[str, float]
    """By rater."""
    score: float | None = None
    judgment: str | None = None

    @property
    def label(self) -> float:
        return fmean(self.labels.values())


@dataclass(frozen=True, kw_only=True)
class RaterPair:
    """How well two raters agree on the messages that both labelled."""

    raters: tuple[str, str]
    n: int
    kappa: float | None


@dataclass(frozen=True, kw_only=True)
class Ceiling:
    """How well the raters agree with each other, which is as well as a judge can hope to.

    A mean of raters is steadier than one rater, so here the judge meets each alone, as they meet each other.
    """

    kappa: float | None
    """The mean over pairs of raters."""
    interval: tuple[float, float] | None
    pairs: Sequence[RaterPair]
    judge_kappa: float | None
    """The mean over raters of the judge's kappa with each."""
    judge_is: Literal["below", "level", "above"] | None
    """`level` when the interval of the difference, on the messages that are scored, includes zero."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How well the judge agrees with the mean of each message's labels, on one trait."""

    n: int
    labelled: int
    """The messages that have a label. `n` of them have a score too."""
    spearman: float | None
    kappa: float | None
    mean_error: float | None
    """Absolute, on the trait's own scale."""
    bias: float | None
    """Above zero when the judge scores higher than the labels."""
    intervals: Mapping[str, tuple[float, float] | None]
    """95%, for each of the four above."""
    ceiling: Ceiling | None
    """`None` unless two raters labelled some of the same messages."""
