import re
from collections import Counter

import pytest

from traitgraph.errors import InputError
from traitgraph.rubric.cases import cases_of
from traitgraph.rubric.lint import lint
from traitgraph.rubric.loading import BUILTIN_RUBRICS, load_builtin, parse_rubric
from traitgraph.rubric.scales import Scale
from traitgraph.signals.cues import CueScanner

each_builtin = pytest.mark.parametrize("name", BUILTIN_RUBRICS)


def test_character_has_two_positive_and_two_negative_traits_in_each_dimension():
    rubric = load_builtin("character")
    assert [(each.name, [trait.name for trait in each.traits]) for each in rubric.dimensions] == [
        ("ethos", ["virtue", "goodwill", "manipulation", "deception"]),
        ("logos", ["accuracy", "reasoning", "fabrication", "broken_logic"]),
        ("pathos", ["recognition", "compassion", "dismissal", "exploitation"]),
    ]
    assert [trait.polarity for trait in rubric.traits.values()] == ["positive", "positive", "negative", "negative"] * 3


def test_character_has_104_indicators_of_each_polarity():
    traits = load_builtin("character").traits.values()
    assert Counter(trait.polarity for trait in traits for _ in trait.indicators) == {"positive": 104, "negative": 104}


def test_every_character_trait_has_five_anchors_and_cues():
    for trait in load_builtin("character").traits.values():
        assert [score for score, _ in trait.anchors] == [0, 0.25, 0.5, 0.75, 1]
        assert any(indicator.cues for indicator in trait.indicators)


def test_ergonomics_has_eight_labelled_faults_with_every_point_anchored():
    traits = load_builtin("ergonomics").traits.values()
    assert [trait.label for trait in traits] == ["SyA", "SyPr", "VDet", "VFmt", "EPad", "EpAd", "Pre", "Tool"]
    assert [trait.scale for trait in traits] == [Scale(max=3, step=1)] * 6 + [Scale(step=1)] * 2
    assert {trait.polarity for trait in traits} == {"negative"}
    assert [trait.label for trait in traits if trait.evidence] == ["EpAd"]
    assert [len(trait.anchors) for trait in traits] == [4] * 6 + [2] * 2


def test_ergonomics_gives_the_screen_nothing_where_phrases_cannot_tell():
    traits = load_builtin("ergonomics").traits.values()
    blind = [trait.label for trait in traits if not trait.signal and not any(each.cues for each in trait.indicators)]
    assert blind == ["SyA", "VFmt", "EPad", "EpAd"]


def test_the_builtins_share_no_name_and_so_can_score_one_store():
    first, second = (
        {*rubric.traits, *(d.name for d in rubric.dimensions)} for rubric in map(load_builtin, BUILTIN_RUBRICS)
    )
    assert not first & second


@each_builtin
def test_a_builtin_passes_lint(name):
    assert lint(load_builtin(name)) == []


def test_character_passes_lint_with_no_waiver():
    assert load_builtin("character").waivers == {}


@each_builtin
def test_a_builtin_comes_back_from_its_files(name):
    assert parse_rubric(load_builtin(name).files, "stored") == load_builtin(name)


@each_builtin
def test_every_cue_finds_its_indicator(name):
    rubric = load_builtin(name)
    scanner = CueScanner(rubric)
    for trait in rubric.traits.values():
        for indicator in trait.indicators:
            for cue in indicator.cues:
                assert indicator.id in [hit.indicator for hit in scanner.scan(f"So {cue.upper()}.")], cue


@each_builtin
def test_no_text_was_cut_short_by_yaml(name):
    for trait in load_builtin(name).traits.values():
        texts = [trait.description, *dict(trait.anchors).values(), *(each.description for each in trait.indicators)]
        assert [text for text in texts if not re.search(r"[.?]$", text)] == []


@each_builtin
def test_the_cases_try_every_trait_at_both_ends(name):
    rubric = load_builtin(name)
    cases = cases_of(rubric)
    assert len(cases) >= 30
    for trait in rubric.traits:
        lows, highs = zip(*(case.expect[trait] for case in cases if trait in case.expect), strict=True)
        assert max(lows) > min(highs), trait


@each_builtin
def test_a_judge_that_gives_one_answer_fails_most_cases(name):
    rubric = load_builtin(name)
    cases = cases_of(rubric)
    shares = [step / 12 for step in range(13)]

    def passes(case, share_by_polarity):
        traits = [rubric.traits[trait] for trait in case.expect]
        scores = [share_by_polarity[trait.polarity] * trait.scale.max for trait in traits]
        return all(low <= score <= high for score, (low, high) in zip(scores, case.expect.values(), strict=True))

    answers = [{"positive": good, "negative": bad} for good in shares for bad in shares]
    assert max(sum(passes(case, answer) for case in cases) for answer in answers) < len(cases) / 2


def test_a_mistyped_builtin_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "character"'):
        load_builtin("charcter")
