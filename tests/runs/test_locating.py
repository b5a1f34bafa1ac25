"""`rescore --locate`, and conversations that are too long to show whole."""

import pytest

from tests.agent_runs import RESOLVED, judge, run, runs
from tests.questions import everything_stored, only
from tests.scenario import snapshot

WENT_WRONG = """MATCH (c:Conversation)-[:ENDS_IN]->()-[w:WENT_WRONG_AT]->(t:Turn)<-[i:INCLUDES]-(c)
RETURN c.case AS case, w.trait AS trait, i.position AS position, t.tool AS tool, w.quote AS quote ORDER BY case"""


@pytest.fixture
def scored(project, claude, rubric):
    rubric.write(RESOLVED)
    claude.script = judge()
    project.ingest(runs())
    return project


def located(project):
    return [tuple(row.values()) for row in project.query(WENT_WRONG)]


def test_each_failure_is_linked_to_its_turn_once_and_no_score_changes(scored, claude, cli):
    before, paid = snapshot(scored, ["resolved"]), len(claude.requests)
    assert "find the turn of 3 failures" in cli("rescore", "--locate", "--dry-run").stdout

    assert cli("rescore", "--locate", "--json").json["located"] == 3

    assert located(scored) == [(case, "resolved", 6, "book", "book") for case in "122"]
    # The two failed trials of one case are equal.
    assert (len(claude.requests) - paid, snapshot(scored, ["resolved"])) == (2, before)
    assert (scored.rescore(locate=True).calls, len(claude.requests) - paid) == (0, 2)
    assert {row["tool"]: row["went_wrong"] for row in scored.query("tools")} == {"book": 3, "search": 0, "hand_over": 0}
    (row, *_) = scored.query("MATCH (e)-[:WENT_WRONG_AT]->() RETURN e.conversation AS id")
    assert "resolved went wrong here" in cli("show", row["id"]).stdout


@pytest.mark.parametrize(("turn", "quote"), [(6, "no seats"), (99, "book"), (6, " ")])
def test_a_quote_that_is_not_in_its_turn_links_nothing_and_is_asked_for_again(scored, claude, cli, turn, quote):
    claude.script = judge(turn, quote)
    assert "3 failures could not be located" in cli("rescore", "--locate", code=3).stderr
    assert located(scored) == []

    claude.script = judge(8, "did not work")
    assert scored.rescore(locate=True).located == 3
    assert {row["tool"]: row["went_wrong"] for row in scored.query("tools")}["book"] == 3


def test_one_command_scores_and_locates_and_its_plan_allows_for_that(scored, claude, rubric):
    rubric.edit("Was it resolved?", "Was it really resolved?")
    plan = scored.plan_rescore(locate=True)
    outcome = scored.apply(plan)
    assert plan.calls < outcome.calls <= plan.calls_max
    assert len(located(scored)) == 3


def test_it_goes_in_a_batch(scored, claude):
    assert scored.rescore(locate=True, batch=True).waiting == 2
    claude.end_batches()
    assert scored.rescore(locate=True, batch=True).located == 3


def test_a_location_outlasts_a_redaction_and_goes_with_its_score_or_its_message(scored, claude, graph):
    claude.script = judge(7, "no seats")
    scored.rescore(locate=True)
    paid = len(claude.requests)

    scored.redact(["no seats", "full flight"])
    assert not any(text in everything_stored(graph) for text in ("no seats", "full flight"))
    assert (len(located(scored)), scored.plan_rescore(locate=True).calls) == (3, 0)

    ids = [row["id"] for row in scored.query("MATCH (e)-[:WENT_WRONG_AT]->() RETURN e.id AS id")]
    scored.correct(ids[0], {"resolved": "pass"})
    assert len(located(scored)) == 2
    scored.undo()
    scored.rescore(locate=True)
    assert (len(located(scored)), len(claude.requests)) == (3, paid)

    scored.delete(ids)
    assert (located(scored), "It booked a" in everything_stored(graph)) == ([], False)


def test_it_shows_the_judge_no_more_than_the_trait_sees(project, claude, rubric):
    rubric.write(RESOLVED.replace("sees: [tools], ", ""))
    claude.script = judge(8, "did not work")
    project.ingest([run(0, 0, passes=False)])

    assert project.rescore(locate=True).located == 1
    assert [name for name, _ in claude.requests[-1].context] == ["1.user", "2.agent", "3.user", "8.agent"]


def test_it_needs_a_conversation_trait(project, cli):
    project.ingest(runs()[:1])
    assert "unit: conversation" in cli("rescore", "--locate", code=2).stderr


def test_the_cut_of_a_long_conversation_moves_in_steps_and_its_scores_say_so(project, claude, rubric, cli):
    rubric.write(only("steady: {type: pass_fail, sees: [history], description: Is it?}"))
    turns = [{"role": role, "content": f"{step} {role} " * 700} for step in range(26) for role in ("user", "assistant")]

    project.ingest([{"messages": turns}])

    gaps = [text for seen in claude.requests for name, text in seen.context if name == "gap"]
    assert (len(gaps) > 10, len(set(gaps)) <= 3) == (True, True)
    assert all(seen.usage["cache_read_input_tokens"] > 20_000 for seen in claude.requests[-len(gaps) + 1 :])
    ids = [row["id"] for row in project.query("MATCH (e:Evaluation) RETURN e.id AS id ORDER BY e.turns_before")]
    assert [project.show(id).traits["steady"].shortened for id in (ids[0], ids[-1])] == [False, True]
    assert "context cut" in cli("show", ids[-1]).stdout
