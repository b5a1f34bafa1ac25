"""Read what a report says from the store. Neo4j aggregates, so only a bounded sample of messages is ever held."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from math import ceil

from traitgraph.errors import InputError
from traitgraph.progress import OnProgress
from traitgraph.quality.audit import audit_findings
from traitgraph.report import provenance
from traitgraph.report.contents import Contents, EmbeddedMessage, Histogram, Profile, ShownScore, Trend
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
    profiles = _profiles(summaries, agents, busiest, overall, distributions) if overall else []
    progress(2, _STEPS)
    trends = _trends(summaries, distributions)
    progress(3, _STEPS)
    wordings = Wordings(store, view.runs)
    change = provenance.last_change(store, rubric, view.runs, wordings, selection)
    progress(4, _STEPS)
    findings = audit_findings(view, judge, selection)
    progress(5, _STEPS)
    samples = _embedded(summaries, rubric, most, unflagged=census.messages - flagged)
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
        sources=provenance.sources(census, fingerprint.fingerprints(rubric, judge), wordings),
        missing=sum(census.of(trait)[fingerprint.MISSING] for trait in census.traits),
        distributions=distributions,
        shares=summaries.shares(),
        not_applicable={
            name: sum(census.not_applicable[name, each] for each in census.of(name)) for name in rubric.traits
        },
        overall=overall,
        profiles=profiles,
        trends=trends,
        change=change,
        findings=findings,
        samples=samples,
    )


def _histograms(summaries: Summaries, rubric: Rubric, census: Census) -> list[Histogram]:
    every = measures.measures(rubric)
    widths = [_bar_width(each, rubric) for each in every]
    return [
        Histogram(
            measure=each,
            n=counts.total(),
            mean=centre.mean,
            margin=centre.margin,
            width=width,
            bars=[counts[bar] for bar in range(ceil((each.max - each.min) / width - 1e-9) + 1)],
            screened=any(stored.is_screen for trait in each.traits for stored in census.of(trait)),
        )
        for each, width, counts, centre in zip(
            every, widths, summaries.histograms(every, widths), summaries.means(), strict=True
        )
    ]


def _bar_width(measure: Measure, rubric: Rubric) -> float:
    """Return one bar's width: a step of a scale that has few; else a twentieth, on which quarters fall."""
    step = rubric.traits[measure.name].scale.step if measure.kind == "trait" else None
    span = measure.max - measure.min
    return step if step and span / step < _BARS else span / (_BARS - 1)


def _profiles(
    summaries: Summaries, agents: int, busiest: Mapping[str, int], overall: Measure, distributions: Sequence[Histogram]
) -> list[Profile]:
    # Ranked among all agents, so that the figures are those of `query ranking`.
    ratings = {name: rating for name, rating in summaries.ranking(overall, agents) if name in busiest}
    means = summaries.profiles(list(busiest), [each.measure for each in distributions])
    best_first = sorted(ratings, key=lambda name: -overall.goodness(ratings[name].value))
    return [
        Profile(agent=name, messages=busiest[name], estimate=ratings.get(name), means=means[name])
        for name in dict.fromkeys([*best_first, *busiest])
    ]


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


def _embedded(summaries: Summaries, rubric: Rubric, most: int, *, unflagged: int) -> list[EmbeddedMessage]:
    # A fifth is kept for ordinary messages, or a reader of a large store would see nothing but faults.
    ids = summaries.ids_to_show(most - min(most // 5, unflagged), flagged=True)
    ids += summaries.ids_to_show(most - len(ids), flagged=False)
    by_id = {each.id: _message(each, rubric) for each in summaries.excerpts(ids, content=_CONTENT, aside=_ASIDE)}
    return [by_id[id] for id in ids if id in by_id]


def _message(excerpt: Excerpt, rubric: Rubric) -> EmbeddedMessage:
    return EmbeddedMessage(
        id=excerpt.id,
        agent=excerpt.agent,
        created_at=excerpt.created_at,
        prompt=_aside(excerpt.prompt),
        content=excerpt.content,
        left_out=max(0, excerpt.length - _CONTENT),
        marks=[
            ShownScore(
                trait=rubric.traits[each.trait],
                score=NOT_APPLICABLE if each.score is None else each.score,
                flagged=isinstance(each.score, int | float)
                and round(rubric.traits[each.trait].goodness(each.score), 10) <= rubric.flag_at,
                screen=each.fingerprint.is_screen,
                why=_aside(each.why),
            )
            for each in excerpt.scores
        ],
        quotes=excerpt.quotes,
    )


def _aside(text: str | None) -> str | None:
    return text[:_ASIDE] + "…" if text and len(text) > _ASIDE else text
