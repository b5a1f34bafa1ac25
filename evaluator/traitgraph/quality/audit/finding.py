"""What a check concludes, and the rules of evidence that the checks share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any, Literal, TypeAlias

State: TypeAlias = Literal["found", "clear", "unknown"]

FEWEST = 30
"""With fewer messages than this, no check says "clear"."""
_FEWEST_UNUSUAL = 10
_Z = 1.959964


@dataclass(frozen=True, kw_only=True)
class AuditFinding:
    check: str
    state: State
    """`unknown` when the data are too few to tell, or of the wrong kind."""
    traits: tuple[str, ...] = ()
    """The traits in which the fault was found."""
    summary: str
    advice: str = ""
    figures: Mapping[str, Any] = field(default_factory=dict)


def too_few(check: str, what: str, have: int, need: int = FEWEST) -> AuditFinding:
    return AuditFinding(check=check, state="unknown", summary=f"Too few {what}: {have:,}, where {need:,} are needed.")


@dataclass(frozen=True)
class Share:
    hits: int
    n: int

    @property
    def value(self) -> float:
        return self.hits / self.n

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, 95%."""
        centre = (self.hits + _Z**2 / 2) / (self.n + _Z**2)
        margin = _Z * sqrt(self.hits * (1 - self.value) + _Z**2 / 4) / (self.n + _Z**2)
        return max(0.0, centre - margin), min(1.0, centre + margin)

    def against(self, threshold: float) -> State:
        """A small sample shows a fault only when it is glaring, and never shows that there is none."""
        if self.n >= FEWEST:
            return "found" if self.value >= threshold else "clear"
        return "found" if self.hits > 2 and self.interval[0] >= threshold else "unknown"

    @property
    def figures(self) -> dict[str, object]:
        return {"count": self.hits, "n": self.n, "share": self.value, "interval": self.interval}


def varies(scores: Sequence[float]) -> bool:
    """Two traits that are 0 on all messages but the same one correlate perfectly, and that shows nothing."""
    return len(scores) - max(Counter(scores).values(), default=0) >= _FEWEST_UNUSUAL


def some(items: Sequence[str], most: int = 12) -> str:
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")
