"""What a calibration measures. The arithmetic is in `statistics`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from traitgraph.rubric.scales import Value
from traitgraph.store.labels import consensus


@dataclass(frozen=True, kw_only=True, slots=True)
class Labelled:
    """One message's labels on one trait, beside the judge's score."""

    id: str
    labels: Mapping[str, Value]
    """By rater."""
    score: Value | None = None
    judgment: str | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    not_blind: Sequence[str] = ()
    """The raters who had seen the score."""
    cluster: str | None = None
    """Its case, or else its conversation. Messages that share one are not independent."""

    @property
    def label(self) -> Value:
        """What the raters said between them."""
        label = consensus(self.labels.values())
        assert label is not None
        return label


@dataclass(frozen=True, kw_only=True)
class RaterPair:
    """How well two raters agree on the messages that both labelled."""

    raters: tuple[str, str]
    n: int
    kappa: float | None


@dataclass(frozen=True, kw_only=True)
class RaterFigures:
    """One rater's own answers on one trait beside the judge's, on the `n` messages that both gave a verdict."""

    n: int
    mean: float | None
    """For pass/fail, the share that passed. `None` for choices."""
    judge_mean: float | None
    shares: Mapping[str, float]
    """By choice. Empty for other traits."""
    judge_shares: Mapping[str, float]
    kappa: float | None
    """The judge's with this rater."""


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
    """How well the judge agrees with each message's mean label, or commonest choice, on one trait."""

    n: int
    labelled: int
    """The messages that have a label. `n` of them have a score too."""
    spearman: float | None
    kappa: float | None
    """Cohen's kappa, with quadratic weights, or plain for choices."""
    why_no_kappa: str | None = None
    """Why `kappa` and `spearman` are withheld, when failures or other answers are too rare, and what it would take."""
    mean_error: float | None
    """Absolute, on the trait's own scale. For choices, the share of messages on which the two differ."""
    bias: float | None
    """Above zero when the judge scores higher than the labels."""
    intervals: Mapping[str, tuple[float, float] | None]
    """95%, for each of the four above."""
    ceiling: Ceiling | None
    """`None` unless two raters labelled some of the same messages."""
    not_applicable: int = 0
    """The messages left out because the judge or the raters say that the trait does not apply."""
    disputed: int = 0
    """How many of the `not_applicable` only the judge, or only the raters, say so of."""
    confusion: Mapping[str, Mapping[str, int]] | None = None
    """For pass/fail and choices: by what most raters said, how often the judge gave each answer."""
    raters: Mapping[str, RaterFigures] = field(default_factory=dict)
    """By each rater who labelled a message that has a score."""
