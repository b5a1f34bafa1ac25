"""All that a report says, as plain values. None of it grows with the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from traitgraph.editing.comparison import Comparison
from traitgraph.editing.status import Edit
from traitgraph.quality.audit import AuditFinding
from traitgraph.queries.measures import Measure
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.selection import Selection
from traitgraph.store.runs import Run


@dataclass(frozen=True, kw_only=True)
class Distribution:
    measure: Measure
    n: int
    mean: float | None
    margin: float | None
    width: float
    """Between the middles of two bars."""
    bars: Sequence[int]
    screened: bool


@dataclass(frozen=True, kw_only=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Profile:
    agent: str
    messages: int
    estimate: Estimate | None
    means: Sequence[tuple[int, float | None]]
    """A count and a mean for each of the report's distributions."""


@dataclass(frozen=True, kw_only=True)
class Period:
    period: date
    unit: str
    n: int
    mean: float
    margin: float | None


@dataclass(frozen=True)
class Trend:
    distribution: Distribution
    periods: Sequence[Period]


@dataclass(frozen=True, kw_only=True)
class Source:
    """A judge and a wording that some of the scores came from."""

    judge: str
    screen: bool
    state: str
    version: str | None
    wording: Rubric | None
    traits: Sequence[str]
    scores: int


@dataclass(frozen=True, kw_only=True)
class Change:
    run: Run
    comparison: Comparison
    traits: Mapping[str, Trait]
    edits: Mapping[Edit, Sequence[str]]
    """Each with the traits that it touched."""
    screened: bool


@dataclass(frozen=True, kw_only=True)
class Quote:
    trait: str
    indicator: str
    quote: str


@dataclass(frozen=True, kw_only=True)
class Mark:
    """One of a message's scores."""

    trait: Trait
    score: float
    flagged: bool
    screen: bool
    why: str | None


@dataclass(frozen=True, kw_only=True)
class Sample:
    id: str
    agent: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    left_out: int
    """Characters of the content."""
    marks: Sequence[Mark]
    quotes: Sequence[Quote]


@dataclass(frozen=True, kw_only=True)
class Contents:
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
    sources: Sequence[Source]
    missing: int
    distributions: Sequence[Distribution]
    overall: Measure
    profiles: Sequence[Profile]
    trends: Sequence[Trend]
    change: Change | None
    findings: Sequence[AuditFinding]
    samples: Sequence[Sample]
