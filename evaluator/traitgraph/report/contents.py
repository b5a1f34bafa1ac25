"""All that a report says, as plain values. None of it grows with the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from traitgraph.audit import AuditFinding
from traitgraph.comparing.shifts import Comparison
from traitgraph.gate.estimates import TraitEstimate
from traitgraph.queries.modes import FailureMode
from traitgraph.report.conversations import EmbeddedConversation
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.status import Edit
from traitgraph.selection import Selection
from traitgraph.store.reading.days import Period
from traitgraph.store.reading.measures import Measure
from traitgraph.store.reading.scores import ChoiceCount
from traitgraph.store.reading.summaries import Quote
from traitgraph.store.runs import Run
from traitgraph.watching.trends import TraitTrend


@dataclass(frozen=True, kw_only=True)
class BarPart:
    """The scores in one bar of a histogram that are flagged, or those that are not."""

    bar: int
    flagged: bool
    n: int
    lowest: float
    highest: float


@dataclass(frozen=True, kw_only=True)
class AgentRating:
    """An agent's mean, pulled toward everyone's, with its 95% interval."""

    n: int
    mean: float
    value: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Histogram:
    """How one measure's values are spread."""

    measure: Measure
    n: int
    mean: float | None
    margin: float | None
    width: float
    """Between the middles of two bars."""
    bars: int
    """How many there is room for."""
    parts: Sequence[BarPart]
    screened: bool


@dataclass(frozen=True, kw_only=True)
class Profile:
    """One agent's row."""

    agent: str
    messages: int
    estimate: AgentRating | None
    means: Sequence[tuple[int, float | None]]
    """A count and a mean for each of the report's distributions."""


@dataclass(frozen=True, kw_only=True)
class Everyone:
    """What the agents' rows are compared with."""

    messages: int
    means: Sequence[float | None]
    """One for each of the report's distributions."""


@dataclass(frozen=True)
class Ranking:
    """The agents that do worst on one measure, worst first."""

    measure: Measure
    agents: Mapping[str, AgentRating]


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

    runs: Sequence[Run]
    """Oldest first. There are several if the change was re-scored in parts."""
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
    corrected: bool
    why: str | None


@dataclass(frozen=True, kw_only=True)
class EmbeddedMessage:
    """A message whose text is on the page."""

    id: str
    source_id: str | None
    verdict: str | None
    agent: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    left_out: int
    """Characters of the content."""
    values: Sequence[float | None]
    """One for each of the report's distributions."""
    marks: Sequence[ShownScore]
    quotes: Sequence[Quote]


@dataclass(frozen=True, kw_only=True)
class Contents:
    """All that one report says."""

    made_at: datetime
    rubric: Rubric
    selection: Selection
    messages: int
    conversations: int
    flagged: int
    fully_scored: int
    flagged_share: float
    """Of the `fully_scored`, as `check` tests it: a message that lacks a score may yet be flagged."""
    agents: int
    first: datetime | None
    last: datetime | None
    verdicts: Mapping[str, int]
    caveats: Sequence[str]
    note_on_sampling: str | None
    estimates: Mapping[str, TraitEstimate]
    """What people would find, for the traits that have a labelled sample."""
    biases: Sequence[str]
    """Warnings of the figures on which a labelled sample shows the judge to be off."""
    sources: Sequence[ScoreSource]
    missing: int
    distributions: Sequence[Histogram]
    shares: Mapping[str, Mapping[str, ChoiceCount]]
    """For each trait with choices, how often each was made."""
    not_applicable: Mapping[str, int]
    overall: Measure | None
    """`None` when every trait has choices."""
    profiles: Sequence[Profile]
    everyone: Everyone | None
    """`None` when the selection leaves nobody to compare with."""
    rankings: Sequence[Ranking]
    trends: Sequence[Trend]
    watched: Sequence[TraitTrend]
    """In a store that is watched, these take the place of `trends`."""
    change: LastChange | None
    modes: Sequence[FailureMode]
    findings: Sequence[AuditFinding]
    samples: Sequence[EmbeddedMessage]
    whole_conversations: Mapping[str, EmbeddedConversation]
    """By the id of the note, or of the message, under which each stands."""
