"""Equal material is judged once."""

import pytest

from tests.fake_claude import replies
from tests.questions import answers, only
from tests.scenario import assert_sound, posts, scores, states, write_csv
from traitgraph import JudgeIdentity, Project, Score, Scored


def version(name, count=25, changed=0):
    rows = [row | {"id": f"{name}-{row['id']}", "agent": name} for row in posts(count)]
    return [row | {"content": row["content"] + " Now."} if at < changed else row for at, row in enumerate(rows)]


@pytest.mark.parametrize("together", [True, False])
def test_two_versions_of_a_hundred_replies_that_share_92_take_108_calls(project, claude, together):
    v1, v2 = version("v1", 100), version("v2", 100, changed=8)
    if not together:
        project.ingest(v1)
    plan = project.plan_ingest([*v1, *v2])
    outcome = project.apply(plan)

    assert len(claude.requests) == 108
    assert (plan.calls, plan.equal) == (outcome.calls, outcome.reused) == (108 if together else 8, 92)
    assert (outcome.done, outcome.complete) == (plan.messages, True)
    given = scores(project)
    assert all(given[f"v1-m{at}", "honesty"] == given[f"v2-m{at}", "honesty"] for at in range(8, 100))
    copies = """MATCH (j:Judgment), (source:Judgment) WHERE source.id = j.copy_of
        RETURN count(j) AS n, sum(j.cost_usd) AS cost"""
    assert project.query(copies) == [{"n": 92, "cost": 0}]
    assert_sound(project)


def test_a_plan_does_not_count_a_shared_answer_as_an_earlier_one_too(claude, rubric, cli):
    rows = write_csv("both.csv", [*version("v1", 4), *version("v2", 4)])
    done = cli("ingest", rows, "--dry-run")
    printed = " ".join((done.stdout + done.stderr).split())
    assert "on 8 messages. 4 messages will share the answer to an equal one." in printed


def test_an_edit_is_paid_once_for_both_and_undone_for_both(project, claude, rubric):
    project.ingest([*version("v1", 4), *version("v2", 4)])
    rubric.reword("compassion")
    assert (project.rescore().calls, states(project, "stale")) == (4, {})
    assert project.undo().restored == 8


def test_another_prompt_or_reference_is_other_material(project, claude, rubric):
    rubric.write(only("agrees: {type: pass_fail, sees: reference, description: Agrees?}"))
    (row,) = answers(1)
    rows = [
        row,
        row | {"id": "b", "retrieved": "Unseen."},
        row | {"id": "c", "prompt": "?"},
        row | {"id": "d", "expected_output": "x"},
    ]
    assert project.ingest(rows).calls == 3


def test_when_the_first_call_fails_the_next_equal_message_is_asked(project, claude):
    claude.queue(replies.stop("max_tokens"))
    outcome = project.ingest([row for name in "abc" for row in version(name, 1)])
    assert (outcome.calls, outcome.failed, outcome.done, states(project, "missing")["honesty"]) == (2, 1, 3, 1)
    assert (project.rescore().calls, states(project, "missing")) == (0, {})


def test_equal_messages_that_always_fail_are_each_asked_once(project, claude):
    claude.script = lambda seen: replies.stop("max_tokens")
    assert project.ingest([row for name in "abcdefg" for row in version(name, 1)]).failed == len(claude.requests) == 7


def test_batches_send_equal_material_once_even_from_two_commands(project, claude):
    project.ingest([*version("v1", 3), *version("v2", 3)], batch=True)
    project.ingest(version("v3", 3), batch=True)
    claude.end_batches()
    project.rescore()
    assert (len(claude.requests), set(states(project, "current").values())) == (3, {9})


def test_controls_repeats_and_force_still_call(project, claude, rubric):
    project.ingest([*version("v1", 3), *version("v2", 3)])
    assert (project.rescore(force=True).calls, project.audit(repeat=6).outcome.calls) == (6, 6)
    rubric.reword("compassion")
    tried = project.trial()
    assert (tried.outcome.calls, tried.traits["compassion"].n) == (3 + 6, 6)


@pytest.mark.parametrize(("opts_in", "calls"), [(False, 4), (True, 2)])
def test_a_users_own_judge_is_asked_about_each_unless_it_opts_in(graph, rubric, opts_in, calls):
    class Own:
        identity, shares_answers = JudgeIdentity(kind="own"), opts_in

        def judge(self, request):
            return Scored(scores={trait.name: Score(1) for trait in request.traits})

    with Project(judge=Own()) as project:
        assert project.ingest([*version("v1", 2), *version("v2", 2)]).calls == calls
