"""The figures of a report. Neo4j aggregates them, so none grows with the store."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.stats.paired import t95
from traitgraph.store.measures import Measure, of_trait, rubric_parameters
from traitgraph.store.properties import VERDICT
from traitgraph.store.selecting import Narrowing
from traitgraph_graph.store import Row, Store


@dataclass(frozen=True, kw_only=True)
class VerdictGroup:
    """The messages that share a verdict, or that have none."""

    verdict: str | None
    messages: int
    flagged: int
    first: datetime | None
    last: datetime | None


@dataclass(frozen=True, kw_only=True)
class MeanWithMargin:
    """A mean, and half of its 95% interval."""

    mean: float | None
    margin: float | None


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
class Period:
    """The mean over one day, week or month, which is named by its first day."""

    period: date
    unit: str
    n: int
    mean: float
    margin: float | None


@dataclass(frozen=True, kw_only=True)
class Quote:
    """The words in which an indicator was found."""

    trait: str
    indicator: str
    quote: str


@dataclass(frozen=True, kw_only=True)
class ExplainedScore:
    """One of a message's scores, with the start of its explanation."""

    trait: str
    score: float | str | None
    """`None` where the trait does not apply."""
    fingerprint: Fingerprint
    why: str | None


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """A message whose texts are cut short, with its scores and quotes."""

    id: str
    source_id: str | None
    verdict: str | None
    agent: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    length: int
    """Of the whole content."""
    values: Sequence[float | None]
    """On each of the rubric's measures, in their order."""
    scores: Sequence[ExplainedScore]
    quotes: Sequence[Quote]


class Summaries:
    """Sums up the selected messages' scores under one rubric."""

    def __init__(self, store: Store, within: Narrowing, rubric: Rubric) -> None:
        self._store = store
        self._within = within
        self._rubric = rubric
        self._parameters = rubric_parameters(rubric) | {"t95": t95()}

    def _read(self, statement: str, **parameters: object) -> Iterator[Row]:
        return self._store.stream(statement, self._within, **self._parameters | parameters)

    def verdict_groups(self) -> list[VerdictGroup]:
        """Return a group for each verdict, largest first."""
        return [VerdictGroup(**row) for row in self._read("report/overview", verdict=VERDICT.key(self._rubric.name))]

    def means(self) -> list[MeanWithMargin]:
        """Return the mean of each of the rubric's measures, in their order."""
        return [MeanWithMargin(mean=row["mean"], margin=row["margin"]) for row in self._read("library/means")]

    def shares(self) -> dict[str, dict[str, int]]:
        """Return, for each trait with choices that has scores, how often each was made, the commonest first."""
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for row in self._read("library/shares"):
            found[row["trait"]][row["choice"]] = row["n"]
        return dict(found)

    def histograms(self, measures: Sequence[Measure], widths: Sequence[float]) -> list[list[BarPart]]:
        """Return, for each measure, how many scores fall in each bar of its width."""
        wanted = [_keyed(each) | {"width": width} for each, width in zip(measures, widths, strict=True)]
        parts: dict[str, list[BarPart]] = defaultdict(list)
        for row in self._read("report/distributions", measures=wanted):
            key = row.pop("key")
            parts[key].append(BarPart(**row))
        return [parts[each.keys[0]] for each in measures]

    def agents(self, most: int) -> tuple[int, dict[str, int]]:
        """Return the number of agents, and the busiest ones with the numbers of their messages."""
        (row,) = self._read("report/agents", top=most)
        return row["agents"], {each["name"]: each["messages"] for each in row["busiest"]}

    def ranking(
        self, measure: Measure, first: Literal["best", "worst"], most: int
    ) -> Iterator[tuple[str, AgentRating]]:
        """Yield the best or the worst agents with their ratings, as `query ranking` gives them."""
        for row in self._read("library/ranking", measure=measure.as_parameter(), first=first, top=most):
            yield (
                row["agent"],
                AgentRating(n=row["n"], mean=row["mean"], value=row["estimate"], low=row["low"], high=row["high"]),
            )

    def profiles(self, agents: Sequence[str], measures: Sequence[Measure]) -> dict[str, list[tuple[int, float | None]]]:
        """Return, by agent, a count and a mean for each measure."""
        rows = self._read("report/profiles", names=list(agents), measures=list(map(_keyed, measures)))
        means = {(row["name"], row["key"]): (row["n"], row["mean"]) for row in rows}
        return {agent: [means[agent, each.keys[0]] for each in measures] for agent in agents}

    def trend(self, measure: Measure, most: int) -> list[Period]:
        """Return the measure's mean in each of the latest periods."""
        return [
            Period(**row) for row in self._read("library/trend", measure=measure.as_parameter(), by="auto", top=most)
        ]

    def ids_to_show(self, most: int, *, flagged: bool) -> list[str]:
        """Return the ids of the worst flagged messages, or of the newest that are not flagged."""
        return [row["id"] for row in self._read("report/choose", flagged=flagged, top=most)]

    def worst_ids(self, measure: Measure, most: int) -> list[str]:
        """Return the ids of the messages that do worst on a measure, as `query worst` gives them."""
        return [row["id"] for row in self._read("library/worst", measure=measure.as_parameter(), top=most)]

    def deep_fingerprints(self) -> list[Fingerprint]:
        """Return the fingerprints of the scores that the deep tier gave."""
        return [Fingerprint.stored(row["fingerprint"]) for row in self._read("report/deep_scores")]

    def excerpts(self, ids: Sequence[str], *, content: int, aside: int) -> Iterator[Excerpt]:
        """Yield these messages with texts and prompts cut to `content` characters, and explanations to `aside` + 1."""
        every_trait = [of_trait(trait).as_parameter() for trait in self._rubric.traits.values()]
        verdict = VERDICT.key(self._rubric.name)
        for row in self._read(
            "report/messages", ids=ids, length=content, short=aside, traits=every_trait, verdict=verdict
        ):
            scores = (each | {"fingerprint": Fingerprint.stored(each["fingerprint"])} for each in row.pop("scores"))
            quotes = [Quote(**each) for each in row.pop("quotes")]
            yield Excerpt(**row, scores=[ExplainedScore(**each) for each in scores], quotes=quotes)


def _keyed(measure: Measure) -> dict[str, object]:
    return measure.as_parameter() | {"key": measure.keys[0]}


@dataclass(frozen=True, kw_only=True)
class Replacement:
    """Scores of one trait that a run replaced with those of another wording or judge."""

    trait: str
    before: Fingerprint
    after: Fingerprint


def replacements_by(store: Store, run: str) -> list[Replacement]:
    """Return what the run's promotions replaced, commonest first."""
    return [
        Replacement(
            trait=row["trait"], before=Fingerprint.stored(row["before"]), after=Fingerprint.stored(row["after"])
        )
        for row in store.read("report/last_change", run=run)
    ]
