"""All that a report says, as plain values. None of it grows with the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from traitgraph.editing.comparison import Comparison
from traitgraph.editing.status import Edit
from traitgraph.quality.audit import AuditFinding
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.selection import Selection
from traitgraph.store.measures import Measure
from traitgraph.store.runs import Run
from traitgraph.store.summaries import AgentRating, Period, Quote


@dataclass(frozen=True, kw_only=True)
class Histogram:
    """How one measure's values are spread."""

    measure: Measure
    n: int
    mean: float | None
    margin: float | None
    width: float
    """Between the middles of two bars."""
    bars: Sequence[int]
    screened: bool


@dataclass(frozen=True, kw_only=True)
class Profile:
    """One agent's row."""

    agent: str
    messages: int
    estimate: AgentRating | None
    means: Sequence[tuple[int, float | None]]
    """A count and a mean for each of the report's distributions."""


@dataclass(frozen=True)
class Trend:
    """One measure's mean over time."""

    distribution: Histogram
    periods: Sequence[Period]


@dataclass(frozen=True, kw_only=True)
class ScoreSource:
    """A judge and a wording that some of the scores came from."""

    judge: str
    screen: bool
    state: str
    version: str | None
    wording: Rubric | None
    traits: Sequence[str]
    scores: int


@dataclass(frozen=True, kw_only=True)
class LastChange:
    """The latest re-score under another wording or judge, and what it did."""

    run: Run
    comparison: Comparison
    traits: Mapping[str, Trait]
    edits: Mapping[Edit, Sequence[str]]
    """Each with the traits that it touched."""
    screened: bool


@dataclass(frozen=True, kw_only=True)
class ShownScore:
    """One of a message's scores."""

    trait: Trait
    score: float | str
    flagged: bool
    screen: bool
    why: str | None


@dataclass(frozen=True, kw_only=True)
class EmbeddedMessage:
    """A message whose text is on the page."""

    id: str
    agent: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    left_out: int
    """Characters of the content."""
    marks: Sequence[ShownScore]
    quotes: Sequence[Quote]


@dataclass(frozen=True, kw_only=True)
class Contents:
    """All that one report says."""

    made_at: datetime
    rubric: Rubric
    selection: Selection
    messages: int
    flagged: int
    agents: int
    first: datetime | None
    last: datetime | None
    verdicts: Mapping[str, int]
    caveats: Sequence[str]
    sources: Sequence[ScoreSource]
    missing: int
    distributions: Sequence[Histogram]
    shares: Mapping[str, Mapping[str, int]]
    """For each trait with choices, how often each was made."""
    not_applicable: Mapping[str, int]
    overall: Measure | None
    """`None` when every trait has choices."""
    profiles: Sequence[Profile]
    trends: Sequence[Trend]
    change: LastChange | None
    findings: Sequence[AuditFinding]
    samples: Sequence[EmbeddedMessage]
