"""Read what a report says from the store. Neo4j aggregates, so only a bounded sample of messages is ever held."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from math import ceil
from typing import TypeAlias

from traitgraph.errors import InputError
from traitgraph.quality.audit import audit_findings
from traitgraph.queries import measures
from traitgraph.queries.answering import rubric_parameters, t95
from traitgraph.queries.measures import Measure
from traitgraph.report import provenance
from traitgraph.report.contents import (
    Contents,
    Distribution,
    Estimate,
    Mark,
    Period,
    Profile,
    Quote,
    Sample,
    Trend,
)
from traitgraph.rubric import fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.runs.caveats import caveats
from traitgraph.selection import Selection, bounded
from traitgraph.store.census import Census, take_census
from traitgraph.store.runs import list_runs
from traitgraph.store.wordings import Wordings
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Row

Read: TypeAlias = Callable[..., Iterator[Row]]
"""Runs a statement on the selection, with the parameters that describe the rubric."""

_AGENTS = 20
_PERIODS = 60
_BARS = 21
_CONTENT = 4000
_ASIDE = 400
_STEPS = 6


def gather(workspace: Workspace, selection: Selection, most: int) -> Contents:
    _, catalog, sourced = workspace.open()
    store, rubric = workspace.required_store(), sourced.rubric
    progress = partial(workspace.on_progress, "Gathering the report")
    progress(0, _STEPS)
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to report. No file was written.")
    read = partial(store.stream, **(bounded(store, selection) | rubric_parameters(rubric)), t95=t95())
    groups = list(read("report/overview", verdict=f"verdict_{rubric.name}"))
    flagged = sum(group["flagged"] for group in groups)
    distributions, overall = _distributions(read, rubric, census), measures.overall(rubric, census)
    progress(1, _STEPS)
    (agents,) = read("report/agents", top=_AGENTS)
    profiles = _profiles(read, agents, overall, distributions)
    progress(2, _STEPS)
    trends = _trends(read, distributions)
    progress(3, _STEPS)
    runs = list_runs(store)
    wordings = Wordings(store, runs)
    today = fingerprint.fingerprints(rubric, workspace.reference(catalog, runs, rubric.name))
    change = provenance.last_change(workspace, rubric, runs, wordings, selection)
    progress(4, _STEPS)
    findings = audit_findings(workspace, selection)
    progress(5, _STEPS)
    samples = _samples(read, rubric, most, unflagged=census.messages - flagged)
    progress(_STEPS, _STEPS)
    return Contents(
        made_at=datetime.now(UTC),
        rubric=rubric,
        selection=selection,
        messages=census.messages,
        flagged=flagged,
        agents=agents["agents"],
        first=min((group["first"] for group in groups if group["first"]), default=None),
        last=max((group["last"] for group in groups if group["last"]), default=None),
        verdicts={group["verdict"]: group["messages"] for group in groups if group["verdict"]},
        caveats=caveats(census, rubric),
        sources=provenance.sources(census, today, wordings),
        missing=sum(census.of(trait)[fingerprint.MISSING] for trait in census.traits),
        distributions=distributions,
        overall=overall,
        profiles=profiles,
        trends=trends,
        change=change,
        findings=findings,
        samples=samples,
    )


def _keyed(measure: Measure) -> dict[str, object]:
    return measure.as_parameter() | {"key": measure.keys[0]}


def _distributions(read: Read, rubric: Rubric, census: Census) -> list[Distribution]:
    every = measures.measures(rubric)
    widths = [_bar_width(each, rubric) for each in every]
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    wanted = [_keyed(each) | {"width": width} for each, width in zip(every, widths, strict=True)]
    for row in read("report/distributions", measures=wanted):
        counts[row["key"]][row["bar"]] = row["n"]
    return [
        Distribution(
            measure=each,
            n=counts[each.keys[0]].total(),
            mean=row["mean"],
            margin=row["margin"],
            width=width,
            bars=[counts[each.keys[0]][bar] for bar in range(ceil((each.max - each.min) / width - 1e-9) + 1)],
            screened=any(fingerprint.is_screen(stored) for trait in each.traits for stored in census.of(trait)),
        )
        for each, width, row in zip(every, widths, read("library/means"), strict=True)
    ]


def _bar_width(measure: Measure, rubric: Rubric) -> float:
    """One bar for each value of a scale that has few; else twentieths, on which anchors at quarters fall."""
    step = rubric.traits[measure.name].scale.step if measure.kind == "trait" else None
    span = measure.max - measure.min
    return step if step and span / step < _BARS else span / (_BARS - 1)


def _profiles(read: Read, agents: Row, overall: Measure, distributions: Sequence[Distribution]) -> list[Profile]:
    busiest = {each["name"]: each["messages"] for each in agents["busiest"]}
    # Ranked among all agents, so that the figures are those of `query ranking`.
    ranking = read("library/ranking", measure=overall.as_parameter(), first="best", top=agents["agents"])
    estimates = {
        row["agent"]: Estimate(value=row["estimate"], low=row["low"], high=row["high"])
        for row in ranking
        if row["agent"] in busiest
    }
    rows = read("report/profiles", names=list(busiest), measures=[_keyed(each.measure) for each in distributions])
    means = {(row["name"], row["key"]): (row["n"], row["mean"]) for row in rows}
    best_first = sorted(estimates, key=lambda name: -overall.goodness(estimates[name].value))
    return [
        Profile(
            agent=name,
            messages=busiest[name],
            estimate=estimates.get(name),
            means=[means[name, each.measure.keys[0]] for each in distributions],
        )
        for name in dict.fromkeys([*best_first, *busiest])
    ]


def _trends(read: Read, distributions: Sequence[Distribution]) -> list[Trend]:
    """Of each dimension, or of its traits where no message has them all."""
    covered = {
        trait for each in distributions if each.n and each.measure.kind == "dimension" for trait in each.measure.traits
    }
    trends = []
    for each in distributions:
        if each.n and (each.measure.kind == "dimension" or each.measure.name not in covered):
            rows = read("library/trend", measure=each.measure.as_parameter(), by="auto", top=_PERIODS)
            trends.append(Trend(each, [Period(**row) for row in rows]))
    return [trend for trend in trends if len(trend.periods) > 1]


def _samples(read: Read, rubric: Rubric, most: int, *, unflagged: int) -> list[Sample]:
    # A fifth is kept for ordinary messages, or a reader of a large store would see nothing but faults.
    ids = [row["id"] for row in read("report/choose", flagged=True, top=most - min(most // 5, unflagged))]
    ids += [row["id"] for row in read("report/choose", flagged=False, top=most - len(ids))]
    rows = read("report/messages", ids=ids, length=_CONTENT, short=_ASIDE)
    by_id = {row["id"]: _sample(row, rubric) for row in rows}
    return [by_id[id] for id in ids if id in by_id]


def _sample(row: Row, rubric: Rubric) -> Sample:
    return Sample(
        id=row["id"],
        agent=row["agent"],
        created_at=row["created_at"],
        prompt=_aside(row["prompt"]),
        content=row["content"],
        left_out=max(0, row["length"] - _CONTENT),
        marks=[
            Mark(
                trait=rubric.traits[each["trait"]],
                score=each["score"],
                flagged=round(rubric.traits[each["trait"]].goodness(each["score"]), 10) <= rubric.flag_at,
                screen=fingerprint.is_screen(each["fingerprint"]),
                why=_aside(each["why"]),
            )
            for each in row["scores"]
        ],
        quotes=[Quote(**each) for each in row["quotes"]],
    )


def _aside(text: str | None) -> str | None:
    return text[:_ASIDE] + "…" if text and len(text) > _ASIDE else text
