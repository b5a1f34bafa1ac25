"""What a report reads besides the numbers: the messages that it quotes, and where the scores came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.store.properties import VERDICT
from traitgraph.store.reading.measures import of_trait, rubric_parameters
from traitgraph_graph.store import CypherFilter, Row, Store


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
    """The length of the whole content."""
    values: Sequence[float | None]
    """The message's value on each of the rubric's measures, in their order."""
    scores: Sequence[ExplainedScore]
    quotes: Sequence[Quote]


class Summaries:
    """Reads about the selected messages under one rubric."""

    def __init__(self, store: Store, within: CypherFilter, rubric: Rubric) -> None:
        self._store = store
        self._within = within
        self._rubric = rubric
        self._parameters = rubric_parameters(rubric)

    def _read(self, statement: str, **parameters: object) -> Iterator[Row]:
        return self._store.stream(statement, self._within, **self._parameters | parameters)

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
