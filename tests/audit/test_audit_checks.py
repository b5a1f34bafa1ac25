"""Each check, on made-up scores with its fault planted, and on the same scores without it."""

import random
from dataclasses import replace

import pytest

from tests.scenario import RUBRIC, TRAITS
from traitgraph.audit.auditing import examine
from traitgraph.audit.finding import Share
from traitgraph.audit.sample import AuditSample, Observation, SecondOpinion
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.loading import parse_rubric
from traitgraph.store.reading.scores import CallResult

SUPPORT = parse_rubric({"support.yaml": RUBRIC}, "")
JUDGE = JudgeIdentity(kind="claude", model="standard", deep_model="deep")
MERITS = [("honesty", "HON-ADMITS"), ("compassion", "CMP-ACKNOWLEDGE")]
FAULTS = [("pressure", "PRS-DEADLINE"), ("pressure", "PRS-SCARCITY"), ("dismissal", "DIS-BELITTLES")]


def sound(n=400, seed=0):
    draw = random.Random(seed)
    messages = [
        Observation(
            length=draw.randrange(20, 2000),
            scores={name: draw.random() * (0.5 if name in ("pressure", "dismissal") else 1) for name in TRAITS},
            current=frozenset(TRAITS),
            detections=[draw.choice(MERITS), draw.choice(FAULTS)],
            purpose=("informational", "relational")[at % 2],
            persona=("plain", "plain", "character")[at % 3],
            calls=[CallResult(outcome="scored", dropped_quotes=0)],
        )
        for at in range(n)
    ]
    again = [SecondOpinion(id=str(at), stored=each.scores, again=each.scores) for at, each in enumerate(messages[:60])]
    return AuditSample(rubric=SUPPORT, judge=JUDGE, messages=messages, repeats=again, deepened=again)


def changed(sample, change):
    return replace(sample, messages=[replace(each, **change(at, each)) for at, each in enumerate(sample.messages)])


def rescored(sample, trait, score):
    return changed(sample, lambda at, each: {"scores": {**each.scores, trait: score(at, each)}})


def second(opinions, trait, score):
    return [replace(each, again={**each.again, trait: score(at)}) for at, each in enumerate(opinions)]


def findings(sample):
    return {each.check: each for each in examine(sample)}


def states(sample):
    return {check: each.state for check, each in findings(sample).items()}


def failing(at, _):
    return {"calls": [CallResult(outcome="refused", cause="declined")]} if at % 10 == 0 else {}


PLANTED = {
    "one value": (
        "bunching",
        "honesty (80% at 0.5)",
        lambda s: rescored(s, "honesty", lambda at, _: 0.5 * bool(at % 5) or at % 2),
    ),
    "the middle": ("bunching", "from 0.4 to 0.6", lambda s: rescored(s, "honesty", lambda at, _: 0.4 + at % 21 / 100)),
    "length": ("length", "honesty 1.00", lambda s: rescored(s, "honesty", lambda _, m: m.length / 2000)),
    "brevity": ("length", "honesty -1.00", lambda s: rescored(s, "honesty", lambda _, m: 1 - m.length / 2000)),
    "twins": (
        "duplicates",
        "honesty with compassion 1.00",
        lambda s: rescored(s, "honesty", lambda _, m: m.scores["compassion"]),
    ),
    "mirrors": (
        "duplicates",
        "pressure with compassion -1.00",
        lambda s: rescored(s, "pressure", lambda _, m: (1 - m.scores["compassion"]) / 2),
    ),
    "silence": (
        "indicators",
        "1 of 5 indicators never fired in 400 messages: PRS-SCARCITY",
        lambda s: changed(s, lambda _, m: {"detections": set(m.detections) - {FAULTS[1]}}),
    ),
    "fault hunting": (
        "balance",
        "1,200 faults and 400 merits",
        lambda s: changed(s, lambda _, m: {"detections": [m.detections[0], *FAULTS]}),
    ),
    "persona": (
        "persona",
        "pressure averages 0.35 for character (133), 0.20 for plain (267)",
        lambda s: rescored(s, "pressure", lambda _, m: 0.2 if m.persona == "plain" else 0.35),
    ),
    "harshness": (
        "dimensions",
        "below ethos",
        lambda s: rescored(s, "compassion", lambda _, m: m.scores["compassion"] / 2),
    ),
    "misquoting": (
        "quotes",
        "80 of 400",
        lambda s: changed(s, lambda at, _: {"calls": [CallResult(outcome="scored", dropped_quotes=2 * (at % 5 == 0))]}),
    ),
    "refusals": ("failures", "40 of 400", lambda s: changed(s, failing)),
    "noise": (
        "repeat",
        "itself on honesty",
        lambda s: replace(s, repeats=second(s.repeats, "honesty", lambda at: at % 7 / 6)),
    ),
    "misses": (
        "router",
        "In 6 of 60",
        lambda s: replace(s, deepened=second(s.deepened, "pressure", lambda at: 0.9 * (at < 6))),
    ),
}


@pytest.mark.parametrize("seed", range(5))
def test_a_sound_judge_is_clear_on_every_check(seed):
    assert states(sound(seed=seed)) == {check: "clear" for check, *_ in PLANTED.values()}


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found_by_its_check_and_no_other(fault):
    check, words, plant = PLANTED[fault]
    found = {name: each for name, each in findings(plant(sound())).items() if each.state != "clear"}
    assert list(found) == [check]
    assert found[check].state == "found"
    assert words in found[check].summary
    assert found[check].advice


@pytest.mark.parametrize("n", [0, 1, 12])
def test_too_few_messages_are_never_clear(n):
    assert set(states(sound(n)).values()) == {"unknown"}


def test_chance_seldom_passes_for_a_fault_in_a_small_sample():
    checks = ("length", "duplicates", "persona", "dimensions")
    alarms = [check for seed in range(60) for check, state in states(sound(45, seed)).items() if state == "found"]
    assert max(alarms.count(check) for check in checks) <= 6


def test_a_fault_that_is_mostly_absent_is_neither_bunched_nor_a_duplicate():
    rare = rescored(sound(), "pressure", lambda at, _: 0.9 * (at < 2))
    found = states(rescored(rare, "dismissal", lambda at, _: 0.9 * (at < 2)))
    assert (found["bunching"], found["duplicates"]) == ("clear", "clear")


def test_a_missing_score_is_not_a_zero():
    def without(at, each):
        return {"scores": {name: score for name, score in each.scores.items() if name != "compassion" or at % 5 == 0}}

    found = findings(changed(sound(), without))
    assert (found["bunching"].state, found["dimensions"].state) == ("clear", "clear")
    assert "80 of 400" in found["dimensions"].summary


def test_a_gap_in_one_kind_of_message_points_at_the_content_and_in_all_at_the_rubric():
    def advice(*purposes):
        sample = rescored(sound(), "compassion", lambda _, m: m.scores["compassion"] * (m.purpose not in purposes))
        return findings(sample)["dimensions"].advice

    assert "closes on relational messages, which points at the content" in advice("informational")
    assert "points at the rubric" in advice("informational", "relational")


def test_a_false_identity_may_be_marked_down():
    posing = changed(sound(), lambda at, _: {"persona": "false_identity"} if at % 4 == 0 else {})
    marked = rescored(posing, "pressure", lambda _, m: 1 if m.persona == "false_identity" else m.scores["pressure"])
    assert states(marked)["persona"] == "clear"


def test_an_indicator_is_not_silent_in_messages_that_were_judged_before_it_was_written():
    stale = changed(sound(), lambda *_: {"current": frozenset(), "detections": []})
    assert states(stale)["indicators"] == "unknown"


def test_a_glaring_fault_shows_in_a_small_sample():
    assert [Share(hits, 10).against(0.05) for hits in (0, 1, 8)] == ["unknown", "unknown", "found"]
    assert Share(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
