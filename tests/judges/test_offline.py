from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from traitgraph.judges.checking import checked
from traitgraph.judges.offline import OfflineJudge, screen
from traitgraph.judges.protocol import Request
from traitgraph.message import Message
from traitgraph.rubric.cases import cases_of
from traitgraph.rubric.loading import BUILTIN_RUBRICS, load_builtin
from traitgraph.rubric.model import Indicator, SignalRule, Trait
from traitgraph.rubric.scales import Scale
from traitgraph.signals.cues import CueHit
from traitgraph.signals.measure import Signals

QUIET = Signals(filler_count=0, preamble_words=0, density=None)
CUED = Trait(
    name="t",
    dimension="d",
    polarity="negative",
    description="t",
    indicators=(Indicator(id="A", description="a", cues=("a",)),),
)


def hits(count):
    return [CueHit("t", f"I{number}", f"cue {number}") for number in range(count)]


def request(text, rubric):
    traits = tuple(filter(OfflineJudge().identity.covers, rubric.traits.values()))
    return Request(message=Message(id="m", content=text), rubric=rubric, traits=traits)


def values(answer):
    return {name: score.value for name, score in answer.scores.items()}


@pytest.mark.parametrize(
    ("polarity", "scale", "scores"),
    [
        ("negative", Scale(), [0, 0.3, 0.51, 0.657]),
        ("positive", Scale(), [0.5, 0.65, 0.755, 0.829]),
        ("negative", Scale(max=3, step=1), [0, 1, 2, 2]),
        ("positive", Scale(min=1, max=5, step=1), [3, 4, 4, 4]),
        ("negative", Scale(step=1), [0, 1, 1, 1]),
        ("positive", Scale(step=1), [0, 1, 1, 1]),
    ],
)
def test_each_cued_indicator_raises_the_score(polarity, scale, scores):
    trait = replace(CUED, polarity=polarity, scale=scale)
    assert [screen(QUIET, hits(count), trait).value for count in range(4)] == pytest.approx(scores, abs=0.001)


def test_repeats_and_other_traits_hits_count_for_nothing():
    assert screen(QUIET, [*hits(1), *hits(1), CueHit("other", "B", "b")], CUED) == screen(QUIET, hits(1), CUED)


def test_the_explanation_says_that_it_is_a_screen_and_what_it_found():
    assert (
        screen(QUIET, hits(5), CUED).explanation == 'Offline screen: the text has "cue 0", "cue 1", "cue 2" and 2 more.'
    )


@pytest.mark.parametrize(("density", "score"), [(0.9, 0), (0.5, 0.5), (0.1, 1)])
def test_a_signal_may_run_downwards(density, score):
    trait = replace(CUED, indicators=(), signal=SignalRule(name="density", low=0.7, high=0.3))
    assert screen(replace(QUIET, density=density), [], trait).value == score


@pytest.mark.parametrize("signal", [None, SignalRule(name="density", low=0.7, high=0.3)])
def test_the_screen_abstains_when_it_has_nothing_to_go_by(signal):
    assert screen(QUIET, [], replace(CUED, indicators=(), signal=signal)) is None


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    low=st.sampled_from([0, 1, -2, 0.1]),
    step=st.sampled_from([1, 0.1, 0.25, 1 / 3, 20]),
    steps=st.integers(1, 12),
    stepped=st.booleans(),
    polarity=st.sampled_from(["positive", "negative"]),
    signal=st.sampled_from([None, SignalRule(name="filler_count", low=1, high=7)]),
    fillers=st.integers(0, 9),
)
def test_scores_are_on_the_scale_and_never_fall_with_more_cues(low, step, steps, stepped, polarity, signal, fillers):
    scale = Scale(min=low, max=low + step * steps, step=step if stepped else None)
    trait = replace(CUED, polarity=polarity, scale=scale, signal=signal)
    scores = [screen(replace(QUIET, filler_count=fillers), hits(count), trait).value for count in range(25)]
    assert all(map(scale.holds, scores))
    assert scores == sorted(scores)


def test_the_judge_screens_the_half_of_ergonomics_that_phrases_can_show():
    answer = OfflineJudge().judge(request("Great question! I’d be happy to. It is 80.", load_builtin("ergonomics")))
    assert values(answer) == {"sycophantic_praise": 1, "verbose_details": 1, "preamble": 1, "tool_transparency": 1}
    assert [detection.quote for detection in answer.detections] == ["Great question", "I’d be happy to"]


def test_a_users_filler_phrases_reach_the_screen():
    asked = request("¡Claro! Es el 80.", load_builtin("ergonomics"))
    assert [values(OfflineJudge(extra).judge(asked))["preamble"] for extra in ([], ["claro"])] == [0, 1]


def test_one_judge_follows_an_edit_to_the_cues():
    judge, rubric = OfflineJudge(), load_builtin("character")
    edited = replace(rubric, dimensions=(replace(rubric.dimensions[0], traits=(replace(CUED, name="manipulation"),)),))
    assert [values(judge.judge(request("Act now.", each)))["manipulation"] for each in (rubric, edited)] == [0.3, 0]


@pytest.mark.parametrize("name", BUILTIN_RUBRICS)
def test_every_answer_passes_the_checks_untouched(name):
    judge, rubric = OfflineJudge(), load_builtin(name)
    for case in cases_of(rubric):
        asked = request(case.content, rubric)
        answer = judge.judge(asked)
        assert checked(answer, asked) == answer
        assert not answer.spoiled
