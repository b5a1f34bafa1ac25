"""The test on the held-out part: is the candidate better than noise, and better than a constant would make things?

The test is a two-sided paired t test at 5%, clustered by conversation. The constant is the median gap between label and
score on the learning part. A dispute over whether the trait applies counts as the largest error. Both wordings are
judged afresh, as messages may have been labelled because their stored scores looked wrong. Labels that were not blind
count, since any bias in them favours the present wording.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal, TypeAlias

from traitgraph.agreement.statistics import kappa_with_labels
from traitgraph.judges.protocol import Score
from traitgraph.rubric.scales import Scale, Value
from traitgraph.stats.basics import ALPHA
from traitgraph.stats.label_errors import error_of
from traitgraph.stats.paired import ClusteredPairs
from traitgraph.tuning.examples import Example
from traitgraph.tuning.search import Bench
from traitgraph.tuning.split import Split
from traitgraph.tuning.wording import Wording

Conclusion: TypeAlias = Literal["recommended", "shift", "unclear", "agreement_fell"]


@dataclass(frozen=True, kw_only=True)
class HeldOutTest:
    """The held-out messages that were answered under both wordings, with each one's scores, and what they show."""

    before: Sequence[Example]
    shifted: Sequence[Example] | None
    """`None` for pass/fail and choices, which no constant can be added to."""
    after: Sequence[Example]
    shift: float | None
    gain: float
    """By how much the candidate's mean error is lower."""
    interval: tuple[float, float] | None
    conclusion: Conclusion


def try_on_held_out(bench: Bench, present: Wording, candidate: Wording, parts: Split, scale: Scale) -> HeldOutTest:
    """Judge the held-out part under both wordings, and say whether the candidate is to be recommended."""
    old, new = bench.judge(present, parts.held_out), bench.judge(candidate, parts.held_out)
    answered = [each for each in parts.held_out if each.id in old and each.id in new]
    before, after = _scored(answered, old), _scored(answered, new)
    gain, shift, shifted = _gain(before, after, scale), None, None
    if scale.type == "scale":
        shift = _best_shift(_scored(parts.learning, bench.judge(present, parts.learning)))
        shifted = [replace(each, score=_moved(each.score, shift, scale)) for each in before]

    conclusion: Conclusion = "recommended"
    if shifted and _is_explained_by(shifted, before, after, scale):
        conclusion = "shift"
    elif not _is_clear(gain):
        conclusion = "unclear"
    elif _agreement_fell(before, after, scale):
        conclusion = "agreement_fell"
    margin, width = gain.margin(step=0.0), scale.width
    return HeldOutTest(
        before=before,
        shifted=shifted,
        after=after,
        shift=shift,
        gain=gain.difference,
        interval=None
        if margin is None
        else (max(-width, gain.difference - margin), min(width, gain.difference + margin)),
        conclusion=conclusion,
    )


def _scored(examples: Sequence[Example], answers: Mapping[str, Score]) -> list[Example]:
    return [replace(each, score=answers[each.id].value) for each in examples if each.id in answers]


def _gain(worse: Sequence[Example], better: Sequence[Example], scale: Scale) -> ClusteredPairs:
    """Pair the errors on each message, so that the difference is above zero if `better` deserves its name."""
    numbers: dict[str, int] = {}
    clusters = [numbers.setdefault(each.conversation, len(numbers)) for each in better]
    pairs = ClusteredPairs()
    pairs.add(_errors(better, scale), _errors(worse, scale), clusters)
    return pairs


def _errors(examples: Sequence[Example], scale: Scale) -> list[float]:
    return [error_of(each.score, each.label, scale) for each in examples if each.score is not None]


def _is_clear(gain: ClusteredPairs) -> bool:
    return gain.difference > 0 and gain.p_value() <= ALPHA


def _best_shift(learning: Sequence[Example]) -> float:
    """Return the constant that leaves the least absolute error, which is the median of what the scores fall short."""
    pairs = ((each.score, each.label) for each in learning)
    gaps = [label - score for score, label in pairs if isinstance(score, float) and isinstance(label, float)]
    return round(median(gaps), 9) + 0.0 if gaps else 0.0


def _moved(score: Value | None, shift: float, scale: Scale) -> Value | None:
    return scale.clamped(score + shift) if isinstance(score, float) else score


def _is_explained_by(
    shifted: Sequence[Example], before: Sequence[Example], after: Sequence[Example], scale: Scale
) -> bool:
    """Say whether the shift gets half of the candidate's gain or more, and the candidate is not clearly ahead of it."""
    by_candidate, by_shift = _gain(before, after, scale).difference, _gain(before, shifted, scale).difference
    return 0 < by_candidate <= 2 * by_shift and not _is_clear(_gain(shifted, after, scale))


def _agreement_fell(before: Sequence[Example], after: Sequence[Example], scale: Scale) -> bool:
    old, new = kappa_with_labels(before, scale), kappa_with_labels(after, scale)
    return old is not None and (new is None or new < old - 1e-9)
