"""Read what a report says from the store. Neo4j aggregates, so only a bounded sample of messages is ever held."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import zip_longest
from math import ceil

from traitgraph.errors import InputError
from traitgraph.progress import OnProgress
from traitgraph.quality.audit import audit_findings
from traitgraph.quality.estimates import bias_warnings
from traitgraph.report import provenance
from traitgraph.report.contents import (
    Contents,
    EmbeddedMessage,
    Everyone,
    Histogram,
    LastChange,
    Profile,
    Ranking,
    ShownScore,
    Trend,
)
from traitgraph.rubric import fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.selection import Selection
from traitgraph.store import measures
from traitgraph.store.caveats import caveats
from traitgraph.store.census import Census, take_census
from traitgraph.store.measures import Measure
from traitgraph.store.selecting import narrowing
from traitgraph.store.summaries import Excerpt, Summaries
from traitgraph.store.wordings import Wordings
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView

_AGENTS = 20
_EVERY_AGENT = 2**31 - 1
_WORST = 10
_PERIODS = 60
_BARS = 21
_CONTENT = 4000
_ASIDE = 400
_STEPS = 6


def gather(view: StoreView, judges: JudgeChoice, selection: Selection, most: int, on_progress: OnProgress) -> Contents:
    """Read a report's contents, with the texts of `most` messages at most."""
    rubric, store, judge = view.rubric, view.store, judges.reference(view)
    progress = partial(on_progress, "Gathering the report")
    progress(0, _STEPS)
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to report. No file was written.")
    summaries = Summaries(store, narrowing(store, selection), rubric)
    groups = summaries.verdict_groups()
    flagged = sum(group.flagged for group in groups)
    distributions, overall = _histograms(summaries, rubric, census), measures.overall(rubric, census)
    progress(1, _STEPS)
    agents, busiest = summaries.agents(_AGENTS)
    scored = [each.measure for each in distributions if each.n]
    if selection.agent and not selection.limit:
        peers = Summaries(store, narrowing(store, replace(selection, agent=None)), rubric)
        everyone = Everyone(
            messages=sum(each.messages for each in peers.verdict_groups()), means=[each.mean for each in peers.means()]
        )
    else:
        peers, everyone = summaries, Everyone(messages=census.messages, means=[each.mean for each in distributions])
    profiles = _profiles(summaries, peers, busiest, overall, distributions) if overall else []
    rankings = _rankings(summaries, overall, scored) if agents > 1 else []
    progress(2, _STEPS)
    trends = _trends(summaries, distributions)
    progress(3, _STEPS)
    wordings = Wordings(store, view.runs)
    change = provenance.last_change(store, rubric, view.runs, wordings, selection)
    progress(4, _STEPS)
    findings = audit_findings(view, judge, selection)
    progress(5, _STEPS)
    wanted = _worst_and_most_moved(summaries, scored, change) if most > 1 else []
    samples = _embedded(summaries, rubric, most, wanted, unflagged=census.messages - flagged)
    deep = summaries.deep_fingerprints() if any(run.identity and run.identity.deep_model for run in view.runs) else []
    progress(_STEPS, _STEPS)
    return Contents(
        made_at=datetime.now(UTC),
        rubric=rubric,
        selection=selection,
        messages=census.messages,
        flagged=flagged,
        agents=agents,
        first=min((group.first for group in groups if group.first), default=None),
        last=max((group.last for group in groups if group.last), default=None),
        verdicts={group.verdict: group.messages for group in groups if group.verdict},
        caveats=caveats(census, rubric),
        biases=bias_warnings(store, rubric, selection),
        sources=provenance.sources(census, fingerprint.fingerprints(rubric, judge), wordings, deep),
        missing=sum(census.of(trait)[fingerprint.MISSING] for trait in census.traits),
        distributions=distributions,
        shares=summaries.shares(),
        not_applicable={
            name: sum(census.not_applicable[name, each] for each in census.of(name)) for name in rubric.traits
        },
        overall=overall,
        profiles=profiles,
        everyone=None if selection.agent and selection.limit else everyone,
        rankings=rankings,
        trends=trends,
        change=change and _with_movers_among(samples, change),
        findings=findings,
        samples=samples,
    )


def _histograms(summaries: Summaries, rubric: Rubric, census: Census) -> list[Histogram]:
    every = measures.measures(rubric)
    widths = [_bar_width(each, rubric) for each in every]
    return [
        Histogram(
            measure=each,
            n=sum(part.n for part in parts),
            mean=centre.mean,
            margin=centre.margin,
            width=width,
            bars=ceil((each.max - each.min) / width - 1e-9) + 1,
            parts=parts,
            screened=any(stored.is_screen for trait in each.traits for stored in census.of(trait)),
        )
        for each, width, parts, centre in zip(
            every, widths, summaries.histograms(every, widths), summaries.means(), strict=True
        )
    ]


def _bar_width(measure: Measure, rubric: Rubric) -> float:
    """Return one bar's width: a step of a scale that has few; else a twentieth, on which quarters fall."""
    step = rubric.traits[measure.name].scale.step if measure.kind == "trait" else None
    span = measure.max - measure.min
    return step if step and span / step < _BARS else span / (_BARS - 1)


def _profiles(
    summaries: Summaries,
    peers: Summaries,
    busiest: Mapping[str, int],
    overall: Measure,
    distributions: Sequence[Histogram],
) -> list[Profile]:
    # Ranked among all agents, so that the figures are those of `query ranking`.
    ratings = {name: rating for name, rating in peers.ranking(overall, "best", _EVERY_AGENT) if name in busiest}
    means = summaries.profiles(list(busiest), [each.measure for each in distributions])
    best_first = sorted(ratings, key=lambda name: -overall.goodness(ratings[name].value))
    return [
        Profile(agent=name, messages=busiest[name], estimate=ratings.get(name), means=means[name])
        for name in dict.fromkeys([*best_first, *busiest])
    ]


def _rankings(summaries: Summaries, overall: Measure | None, scored: Sequence[Measure]) -> list[Ranking]:
    """Return the worst of all the agents on each measure."""
    every = [overall, *scored] if overall and overall not in scored else scored
    rankings = [Ranking(each, dict(summaries.ranking(each, "worst", _WORST))) for each in every]
    return [each for each in rankings if each.agents]


def _trends(summaries: Summaries, distributions: Sequence[Histogram]) -> list[Trend]:
    """Return the trend of each dimension, or of its traits where no message has them all."""
    covered = {
        trait for each in distributions if each.n and each.measure.kind == "dimension" for trait in each.measure.traits
    }
    trends = []
    for each in distributions:
        if each.n and (each.measure.kind == "dimension" or each.measure.name not in covered):
            trends.append(Trend(each, summaries.trend(each.measure, _PERIODS)))
    return [trend for trend in trends if len(trend.periods) > 1]


def _worst_and_most_moved(summaries: Summaries, scored: Sequence[Measure], change: LastChange | None) -> list[str]:
    """Return the ids of the messages that the page leads to: the first of every list, then the second, and so on."""
    lists = [summaries.worst_ids(each, _WORST) for each in scored]
    lists.append([mover.id for mover in change.comparison.movers] if change else [])
    return list(dict.fromkeys(id for place in zip_longest(*lists) for id in place if id))


def _embedded(
    summaries: Summaries, rubric: Rubric, most: int, wanted: Sequence[str], *, unflagged: int
) -> list[EmbeddedMessage]:
    """Return `most` messages at most, flagged ones first. The `wanted` may take half of the room."""
    worst, newest = summaries.ids_to_show(most, flagged=True), summaries.ids_to_show(most, flagged=False)
    # A fifth is kept for ordinary messages, or a reader of a large store would see nothing but faults.
    kept = newest[: min(most // 5, unflagged)]
    chosen = set(list(dict.fromkeys([*wanted[: most // 2], *kept, *worst, *wanted, *newest]))[:most])
    ids = [id for id in dict.fromkeys([*worst, *newest, *wanted]) if id in chosen]
    by_id = {each.id: _message(each, rubric) for each in summaries.excerpts(ids, content=_CONTENT, aside=_ASIDE)}
    return sorted(
        (by_id[id] for id in ids if id in by_id), key=lambda each: not any(mark.flagged for mark in each.marks)
    )


def _with_movers_among(samples: Sequence[EmbeddedMessage], change: LastChange) -> LastChange:
    """Return the change without excerpts of messages that the page does not hold."""
    held = {each.id for each in samples}
    movers = [each for each in change.comparison.movers if each.id in held]
    return replace(change, comparison=replace(change.comparison, movers=movers))


def _message(excerpt: Excerpt, rubric: Rubric) -> EmbeddedMessage:
    return EmbeddedMessage(
        id=excerpt.id,
        source_id=excerpt.source_id,
        verdict=excerpt.verdict,
        agent=excerpt.agent,
        created_at=excerpt.created_at,
        prompt=excerpt.prompt,
        content=excerpt.content,
        left_out=max(0, excerpt.length - _CONTENT),
        values=[None if each is None else round(each, 6) for each in excerpt.values],
        marks=[
            ShownScore(
                trait=rubric.traits[each.trait],
                score=NOT_APPLICABLE if each.score is None else each.score,
                flagged=isinstance(each.score, int | float)
                and round(rubric.traits[each.trait].goodness(each.score), 10) <= rubric.flag_at,
                screen=each.fingerprint.is_screen,
                corrected=each.fingerprint.is_correction,
                why=_aside(each.why),
            )
            for each in excerpt.scores
        ],
        quotes=excerpt.quotes,
    )


def _aside(text: str | None) -> str | None:
    return text[:_ASIDE] + "…" if text and len(text) > _ASIDE else text
