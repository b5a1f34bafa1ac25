"""Tells when a stream's share of failures has risen: a Shiryaev-Roberts e-detector, whose false alarms are bounded."""

from dataclasses import dataclass, field
from functools import lru_cache
from math import log, sqrt
from typing import Literal, NamedTuple

from traitgraph.stats.basics import ALPHA
from traitgraph.stats.paired import ClusteredPairs

FEWEST = 50
"""The size of a baseline before anything is tested against it."""
FULL = 2_000
"""The size at which a baseline stops growing."""

_BETS = (0.25, 0.5, 1.0, 2.0)
_Z_WHEN_FULL = 1.645
_Z_WHILE_GROWING = 2.576
"""Larger, as a baseline that starts too low by chance takes all that follows for a change, and so never grows."""
_DAY = 24 * 3600
_CALM_TO_END_AN_ALARM = 200


class Rise(NamedTuple):
    """What raised an alarm."""

    baseline: float
    recent: float
    conversations: int
    since: float
    continues: bool
    """Whether the stream has not been calm since its last alarm."""


@dataclass
class ChangeDetector:
    """Watches one figure, which is from 0 to 1 for each conversation, for a rise above its baseline."""

    size: int = 0
    total: float = 0.0
    """With `size`, the baseline."""
    evidence: list[float] = field(default_factory=lambda: [0.0] * len(_BETS))
    lead: float = 0.0
    """A CUSUM. While it is above 0, conversations are `recent`, and do not enter the baseline."""
    recent_size: int = 0
    recent_total: float = 0.0
    since: float = 0.0
    seen: int = 0
    first_at: float = 0.0
    calm: int | None = None
    """While an alarm stands: the conversations since that have looked like the baseline."""

    @property
    def limit(self) -> float:
        """The baseline's upper bound."""
        return _upper_bound(self.total, self.size)

    def add(self, value: float, at: float, detectors: int) -> Rise | None:
        """Take the next conversation, whose time is in seconds, and return the rise if it is now beyond doubt.

        All the `detectors` together raise a false alarm in 30 days with a chance of at most `ALPHA`.
        """
        self.seen, self.first_at = self.seen + 1, min(self.first_at, at) if self.seen else at
        if self.size < FEWEST:
            self.size, self.total = self.size + 1, self.total + value
            return None
        limit = self.limit
        # Scaled so that no factor reaches 0.
        gain = (value - limit) / max(1.0, 2.5 * limit)
        self.evidence = [(each + 1) * (1 + bet * gain) for each, bet in zip(self.evidence, _BETS, strict=True)]
        self.since = self.since if self.recent_size else at
        self.recent_size, self.recent_total = self.recent_size + 1, self.recent_total + value
        self.lead = max(0.0, self.lead + log(1 + gain / 2))
        in_30_days = 30 * _DAY * self.seen / max(_DAY, at - self.first_at)
        if sum(self.evidence) / len(_BETS) >= in_30_days * detectors / ALPHA:
            return self._alarm()
        if not self.lead:
            self._calm_down()
        return None

    def _alarm(self) -> Rise:
        recent = self.recent_total / self.recent_size
        rise = Rise(self.total / self.size, recent, self.recent_size, self.since, self.calm is not None)
        self.evidence, self.calm = [0.0] * len(_BETS), 0
        self.lead, self.recent_size, self.recent_total = 0.0, 0, 0.0
        return rise

    def _calm_down(self) -> None:
        if self.calm is not None:
            self.calm += self.recent_size
            self.calm = None if self.calm >= _CALM_TO_END_AN_ALARM else self.calm
        elif self.size < FULL:
            self.size, self.total = self.size + self.recent_size, self.total + self.recent_total
        self.recent_size, self.recent_total = 0, 0.0


@lru_cache(maxsize=1024)
def _upper_bound(total: float, n: int) -> float:
    """Return Wilson's bound, which is 95% for a full baseline. That of a rate holds for any figure from 0 to 1."""
    z, mean = _Z_WHILE_GROWING if n < FULL else _Z_WHEN_FULL, total / n
    return (mean + z**2 / (2 * n) + z * sqrt(abs(mean * (1 - mean)) / n + z**2 / (4 * n * n))) / (1 + z**2 / n)


def cause_of(rise: float, judged_again: ClusteredPairs) -> Literal["judge", "agent"] | None:
    """Say who has moved, from how far some of the baseline's messages moved when they were judged again.

    It is the judge if they moved beyond chance, and by a fair part of the rise. It is the agent if they moved by too
    little to explain it.
    """
    moved, margin = judged_again.difference, judged_again.margin(step=1.0)
    if margin is None:
        return None
    if moved >= rise / 4 and judged_again.p_value() <= 2 * ALPHA:
        return "judge"
    return "agent" if moved + margin < rise else None
