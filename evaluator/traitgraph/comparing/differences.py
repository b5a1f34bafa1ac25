"""How one agent differs from another on one trait."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from traitgraph.rubric.scales import ScaleType

Direction: TypeAlias = Literal["worse", "better", "changed"]
"""`changed` is for choices, of which none is better than another."""

DIRECTIONS: tuple[Direction, ...] = ("worse", "better", "changed")


@dataclass(frozen=True, kw_only=True)
class TraitDifference:
    """How agent B differs from agent A on one trait. A trait with choices has `shares` in place of means."""

    type: ScaleType
    pairs: int
    """The pairs that have a score on both sides."""
    clusters: int = 0
    a: float | None = None
    b: float | None = None
    difference: float | None = None
    """b less a."""
    standard_error: float | None = None
    interval: tuple[float, float] | None = None
    """95%, for this trait by itself."""
    detectable: float | None = None
    """The smallest difference that would be found four times in five. `None` with too few clusters to find any."""
    moved: bool = False
    """Whether the difference passes the test, corrected for the number of traits."""
    verdict: Direction | None = None
    """Which way it moved, by the trait's polarity."""
    better: int = 0
    worse: int = 0
    changed: int = 0
    """The pairs that differ at all."""
    not_applicable: int = 0
    unsampled: int = 0
    """Pairs in which one side or both are outside the sample that was judged."""
    unscored: int = 0
    """Pairs in which one side or both have no score. Like the two kinds above, they are left out."""
    doubt: str | None = None
    """Why B cannot be said to be no worse, and what would settle it."""
    shares: Mapping[str, "TraitDifference"] | None = None
    """By choice."""
