"""Each trait by day, with its baseline, its alarms, and the days on which the wording or the agent changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from traitgraph.errors import InputError
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import ScaleType
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.reading.days import Period, first_days, means_by_day
from traitgraph.store.reading.measures import weights_of
from traitgraph.store.selecting import all_of, cypher_filter
from traitgraph.store.watches import read_alarms, read_watches
from traitgraph.watching.alarms import Alarm
from traitgraph.watching.order import property_behind
from traitgraph.watching.state import OTHER_SEGMENTS, WatchState
from traitgraph_graph.store import Store


class TrendMark(NamedTuple):
    """Something that happened on a day."""

    day: date
    kind: Literal["alarm", "wording", "version"]
    text: str


@dataclass(frozen=True, kw_only=True)
class TraitTrend:
    """A trait's mean or pass rate over time, or a choice's share."""

    name: str
    type: ScaleType
    ends: tuple[float, float]
    better: str | None
    periods: Sequence[Period]
    screened: bool = False
    baseline: float | None = None
    """Of several segments or sources, it is the mean of theirs, by their sizes."""
    marks: Sequence[TrendMark] = ()


@dataclass(frozen=True, kw_only=True)
class Trends:
    """The latest 60 days of some messages."""

    watched: dict[str, list[str]]
    """Each watched source, with its segments."""
    traits: Sequence[TraitTrend]
    alarms: Sequence[Alarm]
    """Newest first."""


def read_trends(
    store: Store, rubric: Rubric, selection: Selection, source: str | None = None, segment: str | None = None
) -> Trends:
    """Return the trends of one watched source or segment, or else of the selected messages.

    Baselines and alarms are about all that a source brought, so they are left out under a filter.
    """
    states = {each.source: WatchState.from_json(each.state) for each in read_watches(store)}
    watched = {name: sorted(set(state.segments) - {"", OTHER_SEGMENTS}) for name, state in states.items()}
    if (source and source not in watched) or (segment and segment not in watched.get(source or "", ())):
        raise InputError(f'"{segment or source}" is not watched.')
    within = cypher_filter(store, selection)
    if source:
        states = {source: states[source]}
        within = all_of(
            {"watched": {"source": source, "segment": segment, "split": property_behind(states[source].by) or ""}}
        )
    is_whole = selection == EVERYTHING
    alarms = [
        Alarm.stored(node) for node in read_alarms(store, source) if is_whole and segment in (None, node.get("segment"))
    ]
    baselines = [
        each
        for name, state in states.items()
        for each in state.baselines(name, rubric.traits)
        if is_whole and segment in (None, each.segment)
    ]
    changes: defaultdict[str, dict[str, date]] = defaultdict(dict)
    for name, value, day in first_days(store, within, rubric.traits.values()):
        if not (name and Fingerprint.stored(value).is_correction):
            changes[name].setdefault(Fingerprint.stored(value).original() if name else value, day)
    figures = [(trait, choice) for trait in rubric.traits.values() for choice in trait.scale.choices or (None,)]
    trends, by_part = [], weights_of(store, rubric, selection)
    for (trait, choice), periods in zip(figures, means_by_day(store, within, figures, by_part), strict=True):
        own = [each for each in baselines if (each.trait, each.choice) == (trait.name, choice)]
        marks = [TrendMark(day, "version", f"version {name}") for name, day in list(changes[""].items())[1:]]
        marks += [
            TrendMark(day, "wording", "another wording or judge") for day in list(changes[trait.name].values())[1:]
        ]
        marks += [
            TrendMark(each.since.date(), "alarm", each.summary)
            for each in alarms
            if (each.trait, each.choice) == (trait.name, choice)
        ]
        if periods:
            trends.append(
                TraitTrend(
                    name=f"{trait.name}.{choice}" if choice else trait.name,
                    type=trait.scale.type,
                    ends=(0.0, 1.0) if choice else (trait.scale.min, trait.scale.max),
                    better=trait.better,
                    periods=periods,
                    screened=any(Fingerprint.stored(each).is_screen for each in changes[trait.name]),
                    baseline=sum(each.value * each.conversations for each in own)
                    / sum(each.conversations for each in own)
                    if own
                    else None,
                    marks=sorted(each for each in marks if periods[0].period <= each.day <= periods[-1].period),
                )
            )
    return Trends(watched=watched, traits=trends, alarms=alarms[::-1])
