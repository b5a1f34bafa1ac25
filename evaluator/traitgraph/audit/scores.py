"""Checks on the scores alone: do they tell messages apart, and by something other than length?

Correlations are Spearman's, in either direction, and need ten scores other than a trait's commonest. Length is tested
at 5% after Holm's correction. A negative trait may bunch at its minimum.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt

from traitgraph.audit.finding import FEWEST, AuditFinding, Share, some, too_few, varies
from traitgraph.audit.sample import AuditSample
from traitgraph.rubric.model import Trait
from traitgraph.stats.agreement import estimate, spearman
from traitgraph.stats.basics import holm, p_value_of_t

_BUNCHED = 0.75
_BUNCHED_ON_TWO_VALUES = 0.95
_MIDDLE = (0.4, 0.6)
_FOLLOWS_LENGTH = 0.3
_DUPLICATE = 0.9


def bunching(sample: AuditSample) -> AuditFinding | None:
    """Check for traits whose scores pile up on one value or in the middle."""
    traits = sample.rubric.judged_traits
    if not traits:
        return None
    tested = [name for name in traits if sample.answered(name) >= FEWEST]
    if not tested:
        return _too_few_scores("bunching", sample)
    found = {
        name: _bunch(traits[name], sample.scores(name))
        if traits[name].scale.is_numeric
        else _one_choice(sample.choices(name))
        for name in tested
    }
    bunches = {name: bunch for name, bunch in found.items() if bunch}
    untested = _untested(sample, tested, "too few scores")
    if not bunches:
        summary = f"No trait's scores pile up on one value or in the middle.{untested}"
        return AuditFinding(check="bunching", state="clear", summary=summary)
    described = [f"{name} ({share.value:.0%} {place})" for name, (place, share) in bunches.items()]
    return AuditFinding(
        check="bunching",
        state="found",
        traits=tuple(bunches),
        summary=f"Scores hardly tell messages apart for {some(described)}.{untested}",
        advice="Make each anchor describe something that can be seen in the text. Anchors that name inner states, "
        'such as "genuine care", push scores to the middle.',
        figures={name: {"place": place, **share.figures} for name, (place, share) in bunches.items()},
    )


def _one_choice(choices: Sequence[str]) -> tuple[str, Share] | None:
    choice, hits = Counter(choices).most_common(1)[0]
    return (choice, Share(hits, len(choices))) if hits / len(choices) >= _BUNCHED_ON_TWO_VALUES else None


def _bunch(trait: Trait, scores: Sequence[float]) -> tuple[str, Share] | None:
    scale = trait.scale
    width = scale.width
    value, hits = Counter(round(each, 10) for each in scores).most_common(1)[0]
    # A fault is absent from most messages, and that is no fault of the judge.
    expected = value == scale.max if scale.type == "pass_fail" else trait.polarity == "negative" and value == scale.min
    if not expected and hits / len(scores) >= (_BUNCHED_ON_TWO_VALUES if scale.step == width else _BUNCHED):
        return f"at {scale.word_for(value)}", Share(hits, len(scores))
    low, high = (round(scale.min + part * width, 10) for part in _MIDDLE)
    middle = Share(sum(low <= round(each, 10) <= high for each in scores), len(scores))
    return (f"from {low:g} to {high:g}", middle) if middle.value >= _BUNCHED else None


@dataclass(frozen=True)
class _Correlation:
    n: int
    spearman: float

    @property
    def p_value(self) -> float:
        t = self.spearman * sqrt((self.n - 2) / max(1e-12, 1 - self.spearman**2))
        return p_value_of_t(t, self.n - 2)

    def reaches(self, threshold: float) -> bool:
        """Say whether it reaches a threshold as it is printed, so that a 0.30 is never said to be under 0.3."""
        return round(abs(self.spearman), 2) >= threshold


def _correlate(pairs: Sequence[tuple[float, float]]) -> _Correlation | None:
    x, y = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    value = estimate(spearman, x, y) if len(pairs) >= FEWEST and varies(x) and varies(y) else None
    return None if value is None else _Correlation(len(pairs), value)


def length(sample: AuditSample) -> AuditFinding | None:
    """Check for traits whose scores follow the message's length."""
    if not sample.traits:
        return None
    tested = {
        name: found
        for name in sample.traits
        if (found := _correlate([(each.length, each.scores[name]) for each in sample.messages if name in each.scores]))
    }
    if not tested:
        return _too_few_scores("length", sample)
    ranked = sorted(tested, key=lambda name: -abs(tested[name].spearman))
    strong = [name for name in ranked if tested[name].reaches(_FOLLOWS_LENGTH)]
    passed = holm({name: each.p_value for name, each in tested.items()})
    figures = {name: vars(each) for name, each in tested.items()}
    untested = _untested(sample, ranked, "too few scores that differ")

    def described(names: Sequence[str]) -> str:
        return some([f"{name} {tested[name].spearman:z.2f}" for name in names])

    if following := [name for name in strong if name in passed]:
        return AuditFinding(
            check="length",
            state="found",
            traits=tuple(following),
            summary=f"Scores follow the message's length (Spearman): {described(following)}.{untested}",
            advice="Longer messages may deserve it, so read a few short and long ones. If they do not, say in the "
            "anchors that a short message can reach either end of the scale, and `traitgraph try` the edit.",
            figures=figures,
        )
    if strong:
        summary = f"Scores may follow length ({described(strong)}), but on so few messages that could be chance."
        return AuditFinding(check="length", state="unknown", summary=summary, figures=figures)
    summary = f"No trait follows the message's length. The closest is {described(ranked[:1])}.{untested}"
    return AuditFinding(check="length", state="clear", summary=summary, figures=figures)


def duplicates(sample: AuditSample) -> AuditFinding | None:
    """Check for pairs of traits that rank messages alike."""
    if len(sample.traits) < 2:
        return None
    tested = {}
    for one, other in combinations(sample.traits, 2):
        both = (each.scores for each in sample.messages if one in each.scores and other in each.scores)
        if found := _correlate([(scores[one], scores[other]) for scores in both]):
            tested[one, other] = found
    if not tested:
        return _too_few_scores("duplicates", sample)
    ranked = sorted(tested, key=lambda pair: -abs(tested[pair].spearman))
    twins = [pair for pair in ranked if tested[pair].reaches(_DUPLICATE)]
    shown = twins or ranked[:1]
    described = some([f"{one} with {other} {tested[one, other].spearman:z.2f}" for one, other in shown], 6)
    figures = {"pairs": [{"traits": pair, **vars(tested[pair])} for pair in shown]}
    if not twins:
        summary = f"No two traits rank messages alike. The closest are {described}."
        return AuditFinding(check="duplicates", state="clear", summary=summary, figures=figures)
    return AuditFinding(
        check="duplicates",
        state="found",
        traits=tuple(dict.fromkeys(name for pair in twins for name in pair)),
        summary=f"Some traits say the same thing (Spearman): {described}.",
        advice="You pay for both and count one thing twice. Merge them, or say in each description what belongs to "
        "the other.",
        figures=figures,
    )


def _too_few_scores(check: str, sample: AuditSample) -> AuditFinding:
    most = max(map(sample.answered, sample.rubric.judged_traits))
    if most < FEWEST:
        return too_few(check, "scored messages", most)
    return AuditFinding(check=check, state="unknown", summary="The messages differ too little to show a correlation.")


def _untested(sample: AuditSample, tested: Sequence[str], reason: str) -> str:
    rest = [name for name in sample.traits if name not in tested]
    return f" Not tested, with {reason}: {some(rest, 4)}." if rest else ""
