"""`try` with another judge: agreement with the current scores and with labels, and what each costs."""

import pytest

from tests.scenario import TRAITS, posts, snapshot, write_csv
from traitgraph import Project

MINI = ("--judge", "openai", "--model", "gpt-5-mini")
MESSAGES = posts(12)
NUMBER = {post["content"]: number for number, post in enumerate(MESSAGES)}
KINDS = """\
name: support
intent: false
traits:
  on_time:
    type: pass_fail
    applies_if: The reply promises something.
    description: Does it say when?
  topic:
    type: choice
    description: What is it about?
    choices: {billing: Money., login: Access., other: Anything else.}
  says_worker:
    check: {regex: worker}
"""


def truth(seen, trait=None):
    return NUMBER[seen.message] % 2


def test_another_judge_is_measured_against_scores_and_labels_and_priced(cli, project, claude, openai):
    claude.score_with = truth
    openai.score_with = lambda seen, trait: 1 - truth(seen) if NUMBER[seen.message] < 4 else truth(seen)
    project.ingest(MESSAGES)
    project.calibrate(write_csv("ann.csv", [{"id": f"m{number}", "honesty": number % 2} for number in range(8)]))
    before = snapshot(project)

    found = cli("try", *MINI, "--json").json["judges"]

    alike = found["with_current"]["honesty"]
    assert [alike[key] for key in ("n", "same", "mean_error", "kappa")] == pytest.approx([12, 2 / 3, 1 / 3, 1 / 3])
    assert alike["interval"][0] < 1 / 3 < alike["interval"][1]
    assert [found[side]["with_labels"]["honesty"]["kappa"] for side in ("current", "tried")] == pytest.approx([1, 0])
    assert list(found["tried"]["with_labels"]) == ["honesty"]
    for side, api in (("current", claude), ("tried", openai)):
        assert found[side]["usd_per_1000"] == pytest.approx(api.billed_usd / 12 * 1000)
    assert (snapshot(project), len(claude.requests)) == (before, 12)

    shown = cli("try", *MINI)
    assert all(words in shown.stdout for words in ("against people's labels", "Cost for 1,000", "openai (gpt-5-mini)"))
    assert ("control" in shown.output, len(openai.requests)) == (False, 12)
    assert shown.stdout.endswith("traitgraph rescore --judge openai --model gpt-5-mini\n")
    assert cli("rescore", *MINI, "--json").json["calls"] == 0


def test_another_model_is_compared_too_and_a_surgical_rescore_does_not_make_the_current_one_look_cheap(
    project, claude, rubric
):
    project.ingest(MESSAGES[:3])
    in_full = claude.billed_usd
    rubric.reword("honesty")
    assert project.trial().judges is None
    project.rescore("pressure", force=True)

    with Project(model="claude-haiku-5-5") as cheaper:
        found = cheaper.trial().judges

    assert found.current.usd_per_1000 == pytest.approx(in_full / 3 * 1000)
    assert 0 < found.tried.usd_per_1000 < found.current.usd_per_1000 / 5
    assert (tuple(found.with_current), found.tried.with_labels) == (TRAITS, {})


def test_the_old_model_is_not_asked_of_a_server_that_may_not_have_it(cli, project, openai):
    cli("ingest", write_csv("a.csv", MESSAGES[:2]), *MINI)
    openai.local = True
    found = cli("try", "--judge", "openai", "--model", "tiny", "--json").json["judges"]
    assert [seen.model for seen in openai.requests[2:]] == ["tiny", "tiny"]
    assert (found["current"]["usd_per_1000"] > 0, found["tried"]["usd_per_1000"]) == (True, None)


def test_pass_fail_choices_and_not_applicable_are_compared_as_categories(cli, project, claude, openai, rubric):
    words = {"on_time": ("pass", "fail", "not_applicable"), "topic": ("billing", "login", "other")}
    rubric.write(KINDS)
    claude.score_with = lambda seen, trait: words[trait][NUMBER[seen.message] % 3]
    openai.score_with = lambda seen, trait: words[trait][NUMBER[seen.message] % 3 if NUMBER[seen.message] > 2 else 0]
    openai.local = True
    project.ingest(MESSAGES)
    labels = [{"id": f"m{number}", **{name: each[number % 3] for name, each in words.items()}} for number in range(6)]
    project.calibrate(write_csv("ann.csv", labels))

    found = cli("try", *MINI[:3], "tiny", "--json").json["judges"]

    assert list(found["with_current"]) == list(words)
    for name in words:
        alike = found["with_current"][name]
        assert (alike["same"], alike["kappa"], alike["mean_error"]) == (
            pytest.approx(10 / 12),
            pytest.approx(0.75),
            None,
        )
        assert [found[side]["with_labels"][name]["kappa"] for side in ("current", "tried")] == pytest.approx([1, 0.5])
    entries = openai.bodies[0]["response_format"]["json_schema"]["schema"]["properties"]["scores"]["prefixItems"]
    assert [tuple(each["properties"]["score"]["enum"]) for each in entries] == list(words.values())
