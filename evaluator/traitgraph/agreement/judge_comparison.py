"""Another judge beside the current one: how far it agrees with the scores and with people, and what each costs.

Code checks are left out, and `same` counts answers of not applicable. Costs are the sample's, scaled up, with failed
calls, the deep tier and any batch discount. A small sample overstates them, as its first call fills the prompt cache.
Another Claude model gets a paid control, and another server none.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from traitgraph.agreement.results import Labelled
from traitgraph.agreement.statistics import measure
from traitgraph.judges.protocol import total_cost
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import Value
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import JudgmentSummary, read_judgments
from traitgraph.store.runs import list_runs
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class Concordance:
    """How closely two sets of answers about the same `n` messages agree. A figure that is undefined is `None`."""

    n: int
    same: float
    """The share that are the very same answer, "not applicable" included."""
    mean_error: float | None
    """On a graded scale, the mean absolute difference, where both answers are numbers."""
    kappa: float | None
    """As in `Agreement`: of the messages to which both say that the trait applies."""
    interval: tuple[float, float] | None
    """Kappa's, at 95%."""
    why_no_kappa: str | None = None
    """As in `Agreement`."""


@dataclass(frozen=True, kw_only=True)
class ComparedJudge:
    """One side of a comparison of judges."""

    judge: JudgeIdentity | None
    """`None` for imported scores."""
    usd_per_1000: float | None
    """What it was paid for the sampled messages, scaled to a thousand. `None` is unknown."""
    with_labels: Mapping[str, Concordance]
    """By trait that has labels. Both sides are measured on the same messages."""


@dataclass(frozen=True, kw_only=True)
class JudgeComparison:
    """What a trial found out about its judge, when that is not the one behind the stored scores."""

    current: ComparedJudge
    tried: ComparedJudge
    with_current: Mapping[str, Concordance]
    """By trait, the tried judge against the stored scores."""
    reworded: bool
    """Whether some stored scores are stale anyway, so that not every difference is the judge's."""


class ThreeAnswers(NamedTuple):
    """What the tried judge, the store and people say about one trait of one message."""

    tried: Value
    current: Value | None
    label: Value | None


def compare_judges(
    store: Store,
    sample: Sequence[StoredEvaluation],
    answers: Sequence[tuple[Trait, Sequence[ThreeAnswers]]],
    *,
    current: JudgeIdentity | None,
    tried: JudgeIdentity,
    reworded: bool,
) -> JudgeComparison:
    """Measure the tried judge against the stored scores, and both against the labels."""
    with_current, tried_with_labels, current_with_labels = {}, {}, {}
    for trait, given in answers:
        rows = [row._replace(label=_decided(trait, row.label)) for row in given]
        if scored := [(row.tried, row.current) for row in rows if row.current is not None]:
            with_current[trait.name] = _concordance(trait, scored)
        both = [(row, row.current, row.label) for row in rows if row.current is not None and row.label is not None]
        if both:
            tried_with_labels[trait.name] = _concordance(trait, [(row.tried, label) for row, _, label in both])
            current_with_labels[trait.name] = _concordance(trait, [(score, label) for _, score, label in both])
        elif labelled := [(row.tried, row.label) for row in rows if row.label is not None]:
            tried_with_labels[trait.name] = _concordance(trait, labelled)

    runs = list_runs(store)

    def side(judge: JudgeIdentity | None, with_labels: Mapping[str, Concordance]) -> ComparedJudge:
        its_runs = {run.id for run in runs if judge and run.identity == judge}
        return ComparedJudge(judge=judge, usd_per_1000=_usd_per_1000(store, sample, its_runs), with_labels=with_labels)

    return JudgeComparison(
        current=side(current, current_with_labels),
        tried=side(tried, tried_with_labels),
        with_current=with_current,
        reworded=reworded,
    )


def _concordance(trait: Trait, pairs: Sequence[tuple[Value, Value]]) -> Concordance:
    """Measure the first answer of each pair against the second, as `calibrate` does scores against labels."""
    found = measure([Labelled(id="", score=one, labels={"": other}) for one, other in pairs], (), trait.scale)
    return Concordance(
        n=len(pairs),
        same=fmean(one == other for one, other in pairs),
        mean_error=found.mean_error if trait.scale.type == "scale" else None,
        kappa=found.kappa,
        interval=found.intervals["kappa"],
        why_no_kappa=found.why_no_kappa,
    )


def _decided(trait: Trait, label: Value | None) -> Value | None:
    """Return the label to measure against. Raters who split on pass or fail go by their majority, if they have one."""
    if trait.scale.type != "pass_fail" or label is None or isinstance(label, str):
        return label
    return None if label == 0.5 else float(label > 0.5)


def _usd_per_1000(store: Store, sample: Sequence[StoredEvaluation], runs: set[str]) -> float | None:
    """Return a thousand times the mean cost of the sampled messages that these runs judged."""
    calls = {each.message.id: found for each in sample if (found := _fullest_judging(each, runs))}
    judgments = read_judgments(store, [(id, call.id) for id, found in calls.items() for call in found])
    cost = total_cost(*(each.receipt.cost_usd for each in judgments.values() if each.receipt))
    return None if not calls or cost is None else 1000 * cost / len(calls)


def _fullest_judging(evaluation: StoredEvaluation, runs: set[str]) -> list[JudgmentSummary]:
    """Return a message's calls in the run that scored most of its traits. A surgical re-score would look too cheap."""
    by_run: dict[str, list[JudgmentSummary]] = defaultdict(list)
    for each in evaluation.judgments:
        if each.run in runs and each.purpose in ("score", "trial"):
            by_run[each.run].append(each)

    def rank(calls: list[JudgmentSummary]) -> tuple[int, bool]:
        return len({trait for call in calls for trait in call.scored}), calls[0].purpose == "score"

    return max(by_run.values(), key=rank, default=[])
