"""Read what a report says from the store. Scores pass through a page at a time, and few texts are held.

Up to half of the messages that it holds are the 10 worst on each measure and those that the last change moved most. A
fifth are the newest unflagged, and the rest are the worst flagged.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice, zip_longest
from math import ceil

from traitgraph.audit import audit_findings
from traitgraph.errors import InputError
from traitgraph.gate.estimates import biases_in, peoples_figures
from traitgraph.gate.thresholds import Thresholds
from traitgraph.gate.totals import Totals
from traitgraph.progress import OnProgress
from traitgraph.queries.modes import FailureMode, modes_of_selection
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
from traitgraph.report.conversations import EmbeddedConversation, embedded_conversation
from traitgraph.report.figures import WORST, Figures
from traitgraph.rubric import fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.selection import Selection
from traitgraph.store.reading import measures
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.measures import Measure
from traitgraph.store.reading.score_pages import score_pages
from traitgraph.store.reading.scores import count_shares
from traitgraph.store.reading.summaries import Excerpt, Summaries
from traitgraph.store.reading.wordings import Wordings
from traitgraph.store.selecting import cypher_filter
from traitgraph.store.watches import read_watches
from traitgraph.watching.trends import read_trends
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

_AGENTS = 20
_PERIODS = 60
_CONTENT = 4000
_ASIDE = 400
_STEPS = 6
_MESSAGES_A_CONVERSATION = 20
"""A page may hold one whole conversation for every so many messages that it may hold."""


def gather(view: StoreView, judges: JudgeChoice, selection: Selection, most: int, on_progress: OnProgress) -> Contents:
    """Read a report's contents, with the texts of `most` messages at most."""
    rubric, store, judge = view.rubric, view.store, judges.reference(view)
    progress = partial(on_progress, "Gathering the report")
    progress(0, _STEPS)
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to report. No file was written.")
    within, overall = cypher_filter(store, selection), measures.overall(rubric, census)
    weights = measures.weights(rubric, census)
    summaries = Summaries(store, within, rubric)
    # The audit keeps this process busy, and the other passes the server, so they go side by side.
    beside = ThreadPoolExecutor(2)
    findings = beside.submit(audit_findings, view, judge, selection)
    estimates = beside.submit(peoples_figures, store, rubric, selection, census)
    totals = beside.submit(Totals, store, within, rubric, view.catalog, census, Thresholds(max_flagged=1))
    figures = peers = Figures(rubric, overall, score_pages(store, within, rubric, census), weights, most)
    progress(1, _STEPS)
    if selection.agent and not selection.limit:
        anyone = replace(selection, agent=None)
        their_weights = measures.weights_of(store, rubric, anyone)
        peers = Figures(
            rubric, overall, score_pages(store, cypher_filter(store, anyone), rubric, census), their_weights
        )
    progress(2, _STEPS)
    distributions, agents = _histograms(figures, census), figures.agents
    scored = [each.measure for each in distributions if each.n]
    everyone = Everyone(messages=peers.messages, means=[peers.mean(each)[0] for each in peers.measures])
    profiles = _profiles(figures, peers, dict(islice(agents.items(), _AGENTS)), overall) if overall else []
    rankings = _rankings(figures, overall, scored) if len(agents) > 1 else []
    trends = _trends(figures, distributions)
    progress(3, _STEPS)
    wordings = Wordings(store, view.runs)
    change = provenance.last_change(store, rubric, view.runs, wordings, selection)
    progress(4, _STEPS)
    wanted = _worst_and_most_moved(figures, scored, change) if most > 1 else []
    samples = _embedded(summaries, figures, rubric, most, wanted)
    deep = summaries.deep_fingerprints() if any(run.identity and run.identity.deep_model for run in view.runs) else []
    modes = [replace(each, examples=each.examples[:most]) for each in modes_of_selection(store, within)]
    whole_conversations = _whole_conversations(store, modes, samples, most // _MESSAGES_A_CONVERSATION)
    progress(5, _STEPS)
    beside.shutdown()
    progress(_STEPS, _STEPS)
    return Contents(
        made_at=datetime.now(UTC),
        rubric=rubric,
        selection=selection,
        messages=census.messages,
        flagged=figures.flagged,
        fully_scored=totals.result().flagged.n,
        flagged_share=totals.result().flagged.mean,
        agents=len(agents),
        first=figures.first,
        last=figures.last,
        verdicts=dict(sorted(figures.verdicts.items(), key=lambda each: (-each[1], each[0]))),
        caveats=caveats(census, rubric),
        note_on_sampling=census.note_on_sampling(rubric.judged_traits),
        estimates=estimates.result(),
        biases=biases_in(estimates.result()),
        sources=provenance.sources(census, fingerprint.fingerprints(rubric, judge), wordings, deep),
        missing=sum(
            census.without_unsampled({trait} & rubric.judged_traits.keys()).of(trait)[fingerprint.MISSING]
            for trait in census.traits
        ),
        distributions=distributions,
        shares=count_shares(store, within, rubric.traits.values(), weights),
        not_applicable={
            name: sum(census.in_unit(trait.unit).not_applicable[name, each] for each in census.of(name))
            for name, trait in rubric.traits.items()
        },
        conversations=census.in_unit("conversation").messages,
        overall=overall,
        profiles=profiles,
        everyone=None if selection.agent and selection.limit else everyone,
        rankings=rankings,
        trends=trends,
        watched=read_trends(store, rubric, selection).traits if read_watches(store) else [],
        change=change and _with_movers_among(samples, change),
        modes=modes,
        findings=findings.result(),
        samples=samples,
        whole_conversations=whole_conversations,
    )


def _histograms(figures: Figures, census: Census) -> list[Histogram]:
    histograms = []
    for measure, width in zip(figures.measures, figures.widths, strict=True):
        parts, (mean, margin) = figures.bars(measure), figures.mean(measure)
        histograms.append(
            Histogram(
                measure=measure,
                n=sum(part.n for part in parts),
                mean=mean,
                margin=margin,
                width=width,
                bars=ceil((measure.max - measure.min) / width - 1e-9) + 1,
                parts=parts,
                screened=any(stored.is_screen for trait in measure.traits for stored in census.of(trait)),
            )
        )
    return histograms


def _profiles(figures: Figures, peers: Figures, busiest: Mapping[str, int], overall: Measure) -> list[Profile]:
    # Ranked among all agents, so that the figures are those of `query ranking`.
    ratings = {name: rating for name, rating in peers.ranking(overall, "best") if name in busiest}
    best_first = sorted(ratings, key=lambda name: -overall.goodness(ratings[name].value))
    return [
        Profile(agent=name, messages=busiest[name], estimate=ratings.get(name), means=figures.profile(name))
        for name in dict.fromkeys([*best_first, *busiest])
    ]


def _rankings(figures: Figures, overall: Measure | None, scored: Sequence[Measure]) -> list[Ranking]:
    """Return the worst of all the agents on each measure."""
    every = [overall, *scored] if overall and overall not in scored else scored
    rankings = [Ranking(each, dict(islice(figures.ranking(each, "worst"), WORST))) for each in every]
    return [each for each in rankings if each.agents]


def _trends(figures: Figures, distributions: Sequence[Histogram]) -> list[Trend]:
    """Return the trend of each dimension, or of its traits where no message has them all."""
    covered = {
        trait for each in distributions if each.n and each.measure.kind == "dimension" for trait in each.measure.traits
    }
    trends = []
    for each in distributions:
        if each.n and (each.measure.kind == "dimension" or each.measure.name not in covered):
            trends.append(Trend(each, figures.trend(each.measure, _PERIODS)))
    return [trend for trend in trends if len(trend.periods) > 1]


def _worst_and_most_moved(figures: Figures, scored: Sequence[Measure], change: LastChange | None) -> list[str]:
    """Return the ids of the messages that the page leads to: the first of every list, then the second, and so on."""
    lists = [figures.worst_ids(each) for each in scored]
    lists.append([mover.id for mover in change.comparison.movers] if change else [])
    return list(dict.fromkeys(id for place in zip_longest(*lists) for id in place if id))


def _embedded(
    summaries: Summaries, figures: Figures, rubric: Rubric, most: int, wanted: Sequence[str]
) -> list[EmbeddedMessage]:
    """Return `most` messages at most, flagged ones first. The `wanted` may take half of the room."""
    worst, newest = figures.ids_to_show(flagged=True), figures.ids_to_show(flagged=False)
    # A fifth is kept for ordinary messages, or a reader of a large store would see nothing but faults.
    kept = newest[: most // 5]
    chosen = set(list(dict.fromkeys([*wanted[: most // 2], *kept, *worst, *wanted, *newest]))[:most])
    ids = [id for id in dict.fromkeys([*worst, *newest, *wanted]) if id in chosen]
    by_id = {each.id: _message(each, rubric) for each in summaries.excerpts(ids, content=_CONTENT, aside=_ASIDE)}
    return sorted(
        (by_id[id] for id in ids if id in by_id), key=lambda each: not any(mark.flagged for mark in each.marks)
    )


def _whole_conversations(
    store: Store, modes: Sequence[FailureMode], samples: Sequence[EmbeddedMessage], most: int
) -> dict[str, EmbeddedConversation]:
    """Return `most` conversations at most: each problem's first example, and those that are flagged as a whole."""
    examples = [note for mode in modes for note in mode.examples[:1]][: ceil(most / 2)]
    failed = [each.id for each in samples if any(it.flagged and it.trait.unit == "conversation" for it in each.marks)]
    return {note.id: embedded_conversation(store, note.message, note, _CONTENT) for note in examples} | {
        id: embedded_conversation(store, id, None, _CONTENT) for id in failed[: most - len(examples)]
    }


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
                flagged=rubric.traits[each.trait].is_as_bad_as(each.score, rubric.flag_at),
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
