"""A gate for CI: do the stored scores meet the thresholds?

Stored flags and dimensions are counted, unless the formula has changed, as deriving them takes several times as long.
For a conversation trait, the worst case voids one score for each gap. Under `--corrected` it also covers the messages
that are newer than the sample.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

from traitgraph.comparing.doubts import GateVerdict, doubt_of_the_screen, how_to_fill, worst_of
from traitgraph.comparing.reruns import WhichTrials, check_trials, doubt_of_reruns, without_earlier
from traitgraph.gate.estimates import SampleEstimator, TraitEstimate, bias_warnings
from traitgraph.gate.thresholds import Thresholds
from traitgraph.gate.totals import Totals
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.sample_parts import rate_of
from traitgraph.selection import Selection
from traitgraph.store.ingests import earlier_trials
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.measures import having
from traitgraph.store.reading.pairs import PairKey
from traitgraph.store.reading.scores import TraitMean
from traitgraph.store.selecting import cypher_filter
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView

ConditionKind: TypeAlias = Literal[
    "min_mean", "max_mean", "max_flagged", "max_verdict", "min_share", "max_share", "stale", "missing"
]

_SAME_TASK = PairKey("id", by_case=True)


@dataclass(frozen=True, kw_only=True)
class Condition:
    """One threshold, and whether it was met."""

    kind: ConditionKind
    name: str | None = None
    """The trait, dimension, verdict or `trait.choice`."""
    value: float | None
    """A mean, a share, or a number of messages. `None` when no message has the scores that it needs."""
    limit: float
    n: int
    """The messages that `value` rests on."""
    passed: bool
    result: GateVerdict
    doubt: str | None = None
    """Why it cannot be told, and what would settle it."""
    traits: tuple[str, ...] = ()
    """The traits that are flagged, stale or missing, commonest first."""
    corrected: bool = False
    """Whether `value` is the figure that people would find. `n` then counts the labels."""
    interval: tuple[float, float] | None = None
    """95%, for a corrected value."""
    why_not: str | None = None
    """Why there is no corrected value."""


@dataclass(frozen=True, kw_only=True)
class GateResult:
    """The gate's verdict, and each condition behind it."""

    passed: bool
    result: GateVerdict
    """Never `pass` on an empty selection."""
    rubric: str
    messages: int
    gaps: int
    """The selected empty replies and crashed trials."""
    conditions: Sequence[Condition]
    caveats: Sequence[str]


def check(
    view: StoreView, judges: JudgeChoice, thresholds: Thresholds, selection: Selection, trials: WhichTrials | None
) -> GateResult:
    """Test the selected messages' scores against each threshold."""
    rubric, store, judge = view.rubric, view.store, judges.reference(view)
    check_trials(trials)
    with ThreadPoolExecutor(1) as beside:
        # Files often number their rows from 1, so an id means the same task only beside the same prompt.
        reruns = partial(earlier_trials, store, cypher_filter(store, selection), None, _SAME_TASK, same_prompt=True)
        earlier = beside.submit(lambda: {} if trials == "all" else reruns())
        if trials == "latest":
            selection = without_earlier(selection, earlier.result())
        census = take_census(store, rubric.traits, selection)
        # The labels need a pass of their own, which the server can make beside the others.
        counting = beside.submit(
            Totals, store, cypher_filter(store, selection), rubric, view.catalog, census, thresholds
        )
        estimator = SampleEstimator(store, rubric, selection, census) if thresholds.corrected else None
        looks_for_bias = not estimator and thresholds != Thresholds(up_to_date=True)
        biases = bias_warnings(store, rubric, selection, census) if looks_for_bias else []
    totals = counting.result()
    conditions = list(_on_scores(thresholds, totals))
    tested = dict.fromkeys(trait.name for each in conditions for trait in _traits_behind(each, rubric))
    notes = caveats(census, rubric, judge, traits=None if thresholds.up_to_date else list(tested))
    if estimator:
        estimates = estimator.traits()
        conditions = [_as_people_would_find(each, estimates, rubric, census.gaps) for each in conditions]
        notes += estimator.caveats(estimates)
    if doubt := None if trials else doubt_of_reruns(earlier.result()):
        conditions = [replace(each, passed=False, result="cannot_tell", doubt=doubt) for each in conditions]
    notes += biases
    if thresholds.up_to_date:
        conditions += _on_freshness(census.without_unsampled(rubric.judged_traits), rubric, judge)
        if abstained := [name for name, trait in rubric.traits.items() if not judge.covers(trait)]:
            notes.append(f"The offline screen abstains on {', '.join(abstained)}, which does not count as missing.")
    conditions = [_doubted(each, rubric, census, trusts_screen=judges.names_the_screen) for each in conditions]
    result = worst_of(each.result for each in conditions if census.messages)
    return GateResult(
        passed=result == "pass",
        result=result,
        rubric=rubric.name,
        messages=census.messages,
        gaps=census.gaps,
        conditions=conditions,
        caveats=notes,
    )


def _as_people_would_find(
    condition: Condition, estimates: Mapping[str, TraitEstimate], rubric: Rubric, gaps: int
) -> Condition:
    """Return a condition on a mean or a share, tested on the corrected figure. Any other is returned as it is."""
    if condition.name is None or condition.kind == "max_verdict":
        return condition
    trait, _, choice = condition.name.partition(".")
    found = estimates[trait]
    found = found.shares[choice] if found.shares else found
    labels = 0 if found.corrected is None else found.labelled
    tested = _compared(condition.kind, condition.name, found.corrected or 0.0, condition.limit, labels)
    tested = replace(tested, corrected=True, interval=found.interval, why_not=found.why_not)
    scale = rubric.traits[trait].scale
    doubt = _doubt_of_the_estimate(tested, found, (0.0, 1.0) if choice else (scale.min, scale.max), gaps)
    return replace(tested, passed=False, result="cannot_tell", doubt=doubt) if doubt else tested


def _doubt_of_the_estimate(
    condition: Condition, found: TraitEstimate, ends: tuple[float, float], gaps: int
) -> str | None:
    """Return why a corrected condition cannot be told: its interval holds the limit, or it leaves out too much."""
    if found.interval is None:
        return None

    def passes(value: float) -> bool:
        return _compared(condition.kind, condition.name, value, condition.limit, 1).passed

    low, high = found.interval
    if passes(low) != passes(high):
        return f"its interval, {low:.3f} to {high:.3f}, holds the limit. To settle it, label a further sample"
    covered, left_out = found.n + found.unscored, found.newer + gaps
    cautious, worst = (low, ends[0]) if condition.kind.startswith("min") else (high, ends[1])
    at_worst = (cautious * covered + worst * left_out) / (covered + left_out)
    if not condition.passed or passes(at_worst):
        return None
    remedy = "To settle it, label a further sample" if found.newer else how_to_fill(unscored=0, gaps=gaps)
    return f"with the worst on {left_out:,} replies that are empty or newer, it could be {at_worst:.3f}. {remedy}"


def _doubted(condition: Condition, rubric: Rubric, census: Census, *, trusts_screen: bool) -> Condition:
    """Return the condition as one that cannot be told, if it is met only on scores that will not do, or are too few."""
    if not condition.passed:
        return condition
    traits = _traits_behind(condition, rubric)
    doubt = None if trusts_screen else doubt_of_the_screen(census, traits)
    doubt = doubt or (None if condition.corrected else _doubt_of_gaps(condition, rubric, census, traits))
    return replace(condition, passed=False, result="cannot_tell", doubt=doubt) if doubt else condition


def _traits_behind(condition: Condition, rubric: Rubric) -> Sequence[Trait]:
    """Return the traits on which a message needs a score to count for this condition."""
    name = (condition.name or "").partition(".")[0]
    if condition.kind in ("stale", "missing"):
        return list(rubric.traits.values())
    if condition.kind == "max_flagged":
        return list(rubric.numeric_traits.values())
    if condition.kind == "max_verdict" and rubric.verdicts:
        return [rubric.traits[trait] for rule in rubric.verdicts.rules for trait in rule.mean_of]
    if name in rubric.traits:
        return [rubric.traits[name]]
    return next(each.summed_traits for each in rubric.dimensions if each.name == name)


def _doubt_of_gaps(condition: Condition, rubric: Rubric, census: Census, traits: Sequence[Trait]) -> str | None:
    """Return why a condition cannot be told, if it could fail were every score that is lacking the worst for it.

    A score of a text that has changed since is lacking too, and so is that of a conversation with a gap.
    """
    names, gaps = [each.name for each in traits], census.gaps
    # Counted in scores of the most densely sampled part: one of another part may stand for more, and a gap for less.
    drawn = census.in_unit(rubric.unit_of(names)).parts if any(not each.check for each in traits) else {}
    rates = [rate for part in drawn if (rate := rate_of(part) if part else 1)] or [1]
    weight, gap_weight = max(rates) / min(rates), max(rates)
    census = census.in_unit(rubric.unit_of(names)).without_unsampled(each.name for each in traits if not each.check)
    unscored = census.messages - having(names, rubric, census)
    outdated = census.having({name: {each for each in census.of(name) if each.is_outdated} for name in names})
    if condition.kind in ("stale", "missing") or condition.value is None or not unscored + outdated + gaps:
        return None
    is_of_a_trait = condition.kind in ("min_mean", "max_mean") and condition.name in rubric.traits
    ends = (traits[0].scale.min, traits[0].scale.max) if is_of_a_trait else (0, 1)
    worst, best = ends if condition.kind.startswith("min") else ends[::-1]
    scored = condition.n
    in_scored_conversations = (
        min(gaps * gap_weight, scored) if any(each.unit == "conversation" for each in traits) else 0
    )
    lacking = unscored * weight + gaps * gap_weight - in_scored_conversations
    # Which scores are void is not known here, so they are taken to be the best ones.
    void = min(scored, outdated * weight + in_scored_conversations)
    total = condition.value * scored + void * (worst - best) + lacking * worst
    at_worst = min(max(total / (scored + lacking), ends[0]), ends[1])
    if _compared(condition.kind, condition.name, at_worst, condition.limit, 1).passed:
        return None
    return (
        f"{min(census.messages, unscored + outdated) + gaps:,} of {census.messages + gaps:,} replies have no score of "
        f"their present text, and with the worst it could be {at_worst:.3f}. "
        f"{how_to_fill(unscored=min(census.messages, unscored + outdated), gaps=gaps)}"
    )


def _on_scores(thresholds: Thresholds, totals: Totals) -> Iterator[Condition]:
    means: dict[ConditionKind, Mapping[str, float]] = {"min_mean": thresholds.min_mean, "max_mean": thresholds.max_mean}
    for kind, limits in means.items():
        for name, limit in limits.items():
            found = totals.means.get(name, TraitMean(0, 0.0))
            yield _compared(kind, name, found.mean, limit, found.n)
    if thresholds.max_flagged is not None:
        flags = tuple(sorted(totals.flags, key=lambda name: (-totals.flags[name], name)))
        yield _compared("max_flagged", None, totals.flagged.mean, thresholds.max_flagged, totals.flagged.n, flags)
    for name, limit in thresholds.max_verdict.items():
        yield _compared("max_verdict", name, totals.verdicts[name].mean, limit, totals.verdicts[name].n)
    shares: dict[ConditionKind, Mapping[str, float]] = {
        "min_share": thresholds.min_share,
        "max_share": thresholds.max_share,
    }
    for kind, limits in shares.items():
        for name, limit in limits.items():
            trait, _, choice = name.partition(".")
            made = totals.choices.get(trait, {})
            yield _compared(kind, name, made[choice].share if made else 0, limit, sum(each.n for each in made.values()))


def _on_freshness(census: Census, rubric: Rubric, judge: JudgeIdentity) -> Iterator[Condition]:
    today = fingerprint.fingerprints(rubric, judge)
    kinds: tuple[ConditionKind, ...] = ("stale", "missing")
    for kind in kinds:
        messages, traits = 0, Counter[str]()
        for group, size in census.groups.items():
            found = [
                name
                for name, stored in zip(census.traits, group, strict=True)
                if stored.state(today[name]) == kind and judge.covers(rubric.traits[name])
            ]
            messages += size * bool(found)
            traits.update(dict.fromkeys(found, size))
        yield _compared(kind, None, messages, 0, census.messages, tuple(name for name, _ in traits.most_common()))


def _compared(
    kind: ConditionKind, name: str | None, value: float, limit: float, n: int, traits: tuple[str, ...] = ()
) -> Condition:
    # Binary fractions must not fail a mean that is exactly at its limit.
    value = round(value, 10)
    within = value >= limit if kind in ("min_mean", "min_share") else value <= limit
    result: GateVerdict = "cannot_tell" if not n else "pass" if within else "fail"
    return Condition(
        kind=kind,
        name=name,
        value=value if n else None,
        limit=limit,
        n=n,
        passed=result == "pass",
        result=result,
        traits=traits,
    )
