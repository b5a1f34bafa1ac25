"""Works out a replay's result from its stored turns. This calls nobody.

Tries are averaged. The chosen trait on the failing points is tested by itself, and all the rest together. With no
control, the stored score stands in for counting what was fixed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias

from traitgraph.comparing.differences import TraitDifference
from traitgraph.comparing.pair_tally import PageOfPairs, TraitTally
from traitgraph.comparing.pairing import ReplyPair
from traitgraph.comparing.verdicts import doubted, doubted_unless_worse, gate_result, verdicts
from traitgraph.replay.results import (
    PointFigures,
    ReplayedPoint,
    ReplayedTrait,
    ReplayedTurn,
    ReplayResult,
    figure_name,
)
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.store.properties import NodeScores
from traitgraph.store.reading.pairs import PairableReply
from traitgraph.store.replays import PickedAs, Side, StoredReplay

Prompts: TypeAlias = Mapping[tuple[str, int], str | None]
"""What the user had said last, by the message and the position of a point."""

_GROUPS: tuple[PickedAs, ...] = ("failing", "passing", "selected")
_REMEDY = "To settle it, mend what left the gaps, and give the same command again"


class _Tries(NamedTuple):
    """All the turns at one point."""

    target: Sequence[StoredReplay]
    control: Sequence[StoredReplay]


def result_of(
    name: str, turns: Sequence[StoredReplay], rubric: Rubric, prompts: Prompts, *, trusts_the_screen: bool
) -> ReplayResult:
    """Return the result of a replay's turns, which come a point at a time."""
    by_point = (list(own) for _, own in groupby(turns, key=lambda each: (each.message, each.position)))
    tries = [
        _Tries(*([each for each in own if each.side == side] for side in ("target", "control"))) for own in by_point
    ]
    first, first_control = tries[0].target[0], next((each for each in turns if each.side == "control"), None)
    if first_control:
        # Where only some runs under the name had a control, the others' points have a gap in its place.
        tries = [_Tries(target, control or [_control_not_asked(target[0])]) for target, control in tries]
    traits = [rubric.traits[trait] for trait in first.traits if trait in rubric.traits]
    groups = {group: own for group in _GROUPS if (own := [each for each in tries if each.target[0].picked_as == group])}
    differences = _differences(name, groups, traits, trusts_the_screen=trusts_the_screen) if first_control else {}
    points = [_point(each, traits, rubric, prompts) for each in tries]
    gaps: defaultdict[Side, Counter[str]] = defaultdict(Counter)
    for turn in (turn for each in tries for side in each for turn in side if not turn.is_answered):
        gaps[turn.side][_cause(turn)] += 1
    result = gate_result(differences.values())
    return ReplayResult(
        name=name,
        target=first.asked_of,
        control=first_control.asked_of if first_control else None,
        failing=first.picked_by,
        repeat=max(len(each.target) for each in tries),
        passed=result == "pass",
        result=result,
        traits={trait.name: _trait(trait, points, differences) for trait in traits},
        gaps={side: dict(causes.most_common()) for side, causes in gaps.items()},
        points=points,
    )


def _control_not_asked(target: StoredReplay) -> StoredReplay:
    cause = "it was not asked, as the run had no control"
    return replace(target, side="control", content=None, tool_calls=(), cause=cause, scores=NodeScores({}))


def _differences(
    name: str, groups: Mapping[PickedAs, Sequence[_Tries]], traits: Sequence[Trait], *, trusts_the_screen: bool
) -> dict[str, TraitDifference]:
    found, at_best = (_tested(name, groups, traits, control_at_best=at_best) for at_best in (False, True))
    for trait in traits:
        turns = [turn for own in groups.values() for tries in own for side in tries for turn in side]
        made_by = {turn.scores.fingerprint(trait.name) for turn in turns if _score(turn.scores, trait) is not None}
        for figure in (figure_name(trait.name, group) for group in groups):
            best, own = at_best[figure], found[figure]
            if best.verdict == "worse" or (best.pairs and not own.pairs) or (best.doubt and not own.doubt):
                doubt = f"the control lacks scores, and with the best {name} could be worse. {_REMEDY}"
                found[figure] = doubted_unless_worse(found[figure], doubt)
            if any(each.is_screen for each in made_by) and not trusts_the_screen:
                doubt = "it rests on the offline screen, which only counts phrases. Name a judge, or --judge offline"
                found[figure] = doubted_unless_worse(found[figure], doubt)
            if len(made_by) > 1:
                doubt = "the turns were scored by different judges or wordings. Give the same command again"
                found[figure] = doubted(found[figure], doubt)
    return found


def _tested(
    name: str, groups: Mapping[PickedAs, Sequence[_Tries]], traits: Sequence[Trait], *, control_at_best: bool
) -> dict[str, TraitDifference]:
    """Test each trait on each group. The question that was asked, whether the failures are fixed, stands alone."""
    asked: dict[str, TraitTally] = {}
    others: dict[str, TraitTally] = {}
    for group, points in groups.items():
        page = PageOfPairs(_pairs(points, traits, control_at_best=control_at_best))
        for column, trait in enumerate(traits):
            tally = TraitTally(trait, column, top=0)
            tally.add(page)
            is_asked = group == "failing" and trait.name == points[0].target[0].picked_by
            (asked if is_asked else others)[figure_name(trait.name, group)] = tally
    return verdicts(asked, name, lambda _: _REMEDY) | verdicts(others, name, lambda _: _REMEDY)


def _pairs(points: Sequence[_Tries], traits: Sequence[Trait], *, control_at_best: bool) -> list[ReplyPair]:
    def answer(turn: StoredReplay, trait: Trait) -> Value | Literal[False] | None:
        score = _score(turn.scores, trait)
        if score is None and control_at_best and turn.side == "control" and trait.scale.is_numeric:
            return trait.scale.max if trait.polarity == "positive" else trait.scale.min
        return False if score == NOT_APPLICABLE else score

    def replies(turns: Iterable[StoredReplay]) -> list[PairableReply]:
        return [
            PairableReply(turn.id, turn.side, None, None, None, None, [answer(turn, trait) for trait in traits])
            for turn in turns
        ]

    clusters: dict[str, int] = {}
    return [
        ReplyPair("", replies(control), replies(target), cluster=clusters.setdefault(target[0].cluster, len(clusters)))
        for target, control in points
    ]


def _point(tries: _Tries, traits: Sequence[Trait], rubric: Rubric, prompts: Prompts) -> ReplayedPoint:
    first = tries.target[0]
    target, control = ([_turn(turn, traits, rubric) for turn in side] for side in tries)

    def passed_before(trait: Trait) -> bool | None:
        if control:
            return _mostly_pass(control, trait.name)
        if trait.name == first.picked_by:
            return first.picked_as == "passing"
        stored = _score(first.scores_of_message, trait)
        # Where a conversation trait chose the point, the stored message need not be the turn that was replayed.
        is_that_turn = rubric.unit_of([first.picked_by or ""]) == "message"
        return not trait.is_as_bad_as(stored, rubric.flag_at) if is_that_turn and _is_number(stored) else None

    changes = {trait.name: (passed_before(trait), _mostly_pass(target, trait.name)) for trait in traits}
    return ReplayedPoint(
        id=first.message,
        position=first.position,
        picked_as=first.picked_as or "selected",
        prompt=prompts.get((first.message, first.position)),
        target=target,
        control=control,
        fixed=[name for name, change in changes.items() if change == (False, True)],
        broke=[name for name, change in changes.items() if change == (True, False)],
    )


def _turn(turn: StoredReplay, traits: Sequence[Trait], rubric: Rubric) -> ReplayedTurn:
    scores = {trait.name: score for trait in traits if (score := _score(turn.scores, trait)) is not None}
    return ReplayedTurn(
        content=turn.content,
        tool_calls=turn.tool_calls,
        cause=None if turn.is_answered else _cause(turn),
        scores=scores,
        explanations={name: turn.explanations.get(name, "") for name in scores},
        failed=[name for name, score in scores.items() if rubric.traits[name].is_as_bad_as(score, rubric.flag_at)],
    )


def _trait(trait: Trait, points: Sequence[ReplayedPoint], differences: Mapping[str, TraitDifference]) -> ReplayedTrait:
    groups = {
        group: _figures(trait, own, differences.get(figure_name(trait.name, group)))
        for group in _GROUPS
        if (own := [each for each in points if each.picked_as == group])
    }
    tested = [each.difference for each in groups.values() if each.difference]
    said = {"cannot_tell" if each.doubt else each.verdict or "unclear" for each in tested}
    ranked: tuple[Literal["worse", "cannot_tell", "better", "changed", "unclear"], ...]
    ranked = ("worse", "cannot_tell", "better", "changed", "unclear")
    return ReplayedTrait(
        type=trait.scale.type,
        **{name: sum(getattr(each, name) for each in groups.values()) for name in ("points", "fixed", "broke")},
        verdict=next((each for each in ranked if each in said), None),
        groups=groups,
    )


def _figures(trait: Trait, points: Sequence[ReplayedPoint], difference: TraitDifference | None) -> PointFigures:
    name = trait.name

    def scored(turns: Sequence[ReplayedTurn]) -> list[ReplayedTurn]:
        return [each for each in turns if each.scores.get(name) not in (None, NOT_APPLICABLE)]

    def pass_all(sides: Iterable[Sequence[ReplayedTurn]]) -> float | None:
        whole = (scored(turns) for turns in sides if all(name in each.scores for each in turns))
        passes = [all(name not in each.failed for each in own) for own in whole if own]
        return sum(passes) / len(passes) if passes and trait.scale.is_numeric else None

    return PointFigures(
        points=sum(bool(scored(each.target)) for each in points),
        fixed=sum(name in each.fixed for each in points),
        broke=sum(name in each.broke for each in points),
        passes=sum(bool(_mostly_pass(each.target, name)) for each in points),
        pass_all=pass_all(each.target for each in points),
        control_pass_all=pass_all(each.control for each in points),
        difference=difference,
    )


def _mostly_pass(turns: Sequence[ReplayedTurn], trait: str) -> bool | None:
    """Say whether most of the scored tries pass, or `None` if as many fail."""
    lead = sum(-1 if trait in each.failed else 1 for each in turns if _is_number(each.scores.get(trait)))
    return lead > 0 if lead else None


def _score(scores: NodeScores, trait: Trait) -> Value | None:
    return scores.score(trait.name) if scores.fingerprint(trait.name).is_on_scale_of(trait) else None


def _is_number(score: Value | None) -> bool:
    return isinstance(score, int | float)


def _cause(turn: StoredReplay) -> str:
    return turn.cause or "it was not asked, as the run ended or its first ten calls had failed"
