"""Reads how scores have gone from day to day."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from traitgraph.rubric.model import Trait
from traitgraph.stats.basics import t95
from traitgraph.store.reading.measures import Weights, of_trait
from traitgraph_graph.store import CypherFilter, Store


@dataclass(frozen=True, kw_only=True)
class Period:
    """The mean over one day, week or month, which is named by its first day."""

    period: date
    unit: str
    n: int
    mean: float
    margin: float | None


def means_by_day(
    store: Store, within: CypherFilter, figures: Sequence[tuple[Trait, str | None]], weights: Weights
) -> list[list[Period]]:
    """Return the latest days of each figure: a trait's mean, or the share of one of its choices."""
    described = [
        of_trait(trait).as_parameter() | ({"choice": choice, "min": 0, "max": 1, "step": 1} if choice else {})
        for trait, choice in figures
    ]
    found: list[list[Period]] = [[] for _ in figures]
    for row in store.stream("watching/days", within, figures=described, t95=t95(), weights=weights):
        found[row.pop("at")].append(Period(period=row.pop("day"), unit="day", **row))
    return found


def first_days(store: Store, within: CypherFilter, traits: Iterable[Trait]) -> Iterator[tuple[str, str, date]]:
    """Yield each trait's fingerprints and their first days, oldest first. No trait means the agent's version."""
    for row in store.stream("watching/first_days", within, traits=[of_trait(each).as_parameter() for each in traits]):
        yield row["trait"], row["value"], row["day"]
