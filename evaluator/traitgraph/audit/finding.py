"""What a check concludes, and the rules of evidence that the checks share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any, Literal, TypeAlias

FindingState: TypeAlias = Literal["found", "clear", "unknown"]

FEWEST = 30
"""With fewer messages than this, no check says "clear"."""
_FEWEST_UNUSUAL = 10
_Z = 1.959964


@dataclass(frozen=True, kw_only=True)
class AuditFinding:
    """What one check concluded, and what to do about it."""

    check: str
    state: FindingState
    """`unknown` when the data are too few to tell, or of the wrong kind."""
    traits: tuple[str, ...] = ()
    """The traits in which the fault was found."""
    summary: str
    advice: str = ""
    figures: Mapping[str, Any] = field(default_factory=dict)


def too_few(check: str, what: str, have: int, need: int = FEWEST) -> AuditFinding:
    """Return the finding of a check that has too little to go by."""
    return AuditFinding(check=check, state="unknown", summary=f"Too few {what}: {have:,}, where {need:,} are needed.")


@dataclass(frozen=True)
class Share:
    """So many of so many."""

    hits: int
    n: int

    @property
    def value(self) -> float:
        return self.hits / self.n

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        centre = (self.hits + _Z**2 / 2) / (self.n + _Z**2)
        margin = _Z * sqrt(self.hits * (1 - self.value) + _Z**2 / 4) / (self.n + _Z**2)
        return max(0.0, centre - margin), min(1.0, centre + margin)

    def against(self, threshold: float) -> FindingState:
        """Say whether the share reaches a threshold. A small sample shows only a glaring fault, and never none."""
        if self.n >= FEWEST:
            return "found" if self.value >= threshold else "clear"
        return "found" if self.hits > 2 and self.interval[0] >= threshold else "unknown"

    @property
    def figures(self) -> dict[str, object]:
        return {"count": self.hits, "n": self.n, "share": self.value, "interval": self.interval}


def varies(scores: Sequence[float]) -> bool:
    """Say whether enough scores differ from the commonest. A correlation that rests on a few shows nothing."""
    return len(scores) - max(Counter(scores).values(), default=0) >= _FEWEST_UNUSUAL


def some(items: Sequence[str], most: int = 12) -> str:
    """Return the first few items in a line, and the number of the rest."""
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")
