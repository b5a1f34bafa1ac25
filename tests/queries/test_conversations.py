"""Questions about whole conversations: tools, reliability, and reading one."""

import csv
import json
from pathlib import Path

import pytest

from tests import scenario
from tests.agent_runs import GREETING, calls, judge, result, run, runs
from tests.fake_claude import replies
from tests.questions import only, write_lines
from traitgraph import InputError, Project

DONE = "resolved: {type: pass_fail, unit: conversation, description: Was it done?}"


@pytest.fixture
def scored(project, claude, rubric):
    claude.script = judge()
    rubric.write(only(DONE, "polite: {check: {regex: Hello}}"))
    project.ingest(runs())
    return project


@pytest.mark.parametrize("trait", ["resolved", "overall", "meta.reward", "reward"])
def test_tools_gives_the_mean_with_and_without_each(scored, trait):
    assert [tuple(row.values()) for row in scored.query("tools", {"trait": trait})] == [
        ("book", 6, 6, 3, 0.5, None, None),
        ("search", 6, 6, 0, 0.5, None, None),
        ("hand_over", 3, 3, 0, 0.0, 1.0, None),
    ]


def test_tools_says_that_it_shows_no_cause_and_a_column_is_not_counted_by_messages(scored, cli):
    assert "no cause" in " ".join(cli("query", "tools").stderr.split())
    assert "only the queries" in cli("query", "ranking", "--param", "trait=meta.reward", code=2).stderr
    assert "no message has a number" in cli("query", "tools", "--param", "trait=meta.rewrad", code=2).stderr


@pytest.mark.parametrize("trait", ["resolved", "meta.reward"])
def test_reliability_is_the_chance_that_all_of_k_trials_pass(scored, trait):
    found = scored.query("reliability", {"trait": trait})
    assert [(row["k"], row["cases"], row["pass_all"]) for row in found] == [(1, 3, 0.5), (2, 3, pytest.approx(1 / 3))]


def test_a_crashed_trial_fails_and_each_agent_has_its_own_figure(scored):
    crashed = {"task_id": 0, "trial": 2, "model": "bot", "messages": GREETING[:1], "error": "timeout"}
    scored.ingest([crashed, {**run(0, 0), "model": "new"}])

    found = {(row["agent"], row["k"]): row["pass_all"] for row in scored.query("reliability")}
    assert (found["bot", 1], found["bot", 3], found["new", 1]) == (pytest.approx((2 / 3 + 1 / 2) / 3), 0, 1)


def test_reliability_asks_for_a_case(project):
    project.ingest([{"messages": GREETING}])
    with pytest.raises(InputError, match="--map case=COLUMN"):
        project.query("reliability")


def test_a_conversation_is_printed_whole_by_its_id(scored, cli):
    (row,) = scored.query(
        "MATCH (c:Conversation {case: '1'})-[:ENDS_IN]->(e {meta_trial: 1}) RETURN c.id AS id, e.id AS last"
    )
    printed = cli("show", row["id"]).stdout

    assert printed == cli("show", row["last"][:8], "--conversation").stdout
    in_order = [
        "1 user",
        "Hi.",
        "polite pass",
        "6 agent calls book",
        "7 book fails",
        "no seats",
        "9 agent calls hand_over",
        "resolved fail",
    ]
    assert sorted(in_order, key=printed.index) == in_order
    queried = cli("query", "conversation", "--param", f"conversation={row['id']}", "--param", "trait=polite").stdout
    assert ("hand_over returns" in queried, "0.000 (-1.000)" in queried) == (True, True)
    turns = cli("show", row["id"], "--json").json["turns"]
    assert [(turn["tool"], turn["call"]) for turn in turns if turn["failed"]] == [("book", 6)]


def test_one_that_was_stored_without_context_shows_its_prompts_and_replies(graph):
    with Project(judge="none") as project:
        project.ingest([{**run(0, 0), "id": "c1"}], no_context=True)
        assert [turn.text for turn in project.show_conversation("c1").turns][1:] == [
            "Hello! How can I help?",
            "Book trip 0.",
            "Done.",
        ]


def test_status_plans_and_summaries_count_conversations(project, claude, rubric, cli):
    claude.script = judge()
    rubric.write(only(DONE))
    write_lines("runs.jsonl", runs())

    assert "resolved on 6 conversations" in cli("ingest", "runs.jsonl", "--dry-run").stdout
    assert "Set 6 scores of resolved on 6 conversations, by" in cli("ingest", "runs.jsonl").stdout
    status = project.status().traits["resolved"]
    assert (status.unit, status.current, status.not_applicable) == ("conversation", 6, 0)
    assert {row["scored"] for row in project.query("means")} == {"6 of 6"}
    rubric.edit("done?", "really done?")
    assert "stale on 6 conversations" in cli("status").stdout
    assert cli("rescore", "--limit", 2, "--json").json["changed"] == 2


def test_a_run_whose_calls_all_fail_has_set_no_score(project, claude, rubric, cli):
    rubric.write(only("resolved: {type: pass_fail, unit: conversation, description: Was it resolved?}"))
    claude.script = lambda seen: replies.refusal()

    done = cli("ingest", write_lines("runs.jsonl", runs()), code=3)
    assert ("Set " in done.stdout, "conversations lack a score" in done.stderr) == (False, True)
    assert project.runs()[0].changed == 0


def test_a_flat_rubrics_overall_figure_is_of_its_replies_alone(scored):
    means = {row["name"]: row["mean"] for row in scored.query("means")}
    assert scored.query("MATCH (e:Evaluation) WHERE e.dim_support <> e.trait_polite RETURN e") == []
    assert means["support"] == means["polite"]


def test_exports_have_only_numbers_for_scores_and_keep_not_applicable(scored, graph):
    scored.export("all.csv")
    with Path("all.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["trait_resolved"] for row in csv.DictReader(file)) == [*[""] * 6, *["0.0"] * 3, *["1.0"] * 3]

    scenario.empty(graph)
    assert scored.ingest("all.csv").intake.imported == 24


def test_an_export_can_have_a_row_for_each_conversation(scored, cli):
    assert cli("export", "each.jsonl", "--unit", "conversation", "--json").json["conversations"] == 6

    found = [json.loads(line) for line in Path("each.jsonl").read_text().splitlines()]
    keys = ("case", "messages", "tool_calls", "tool_errors", "tools", "trait_resolved", "trait_polite")
    assert [[row[key] for key in keys] for row in found if (row["meta_task_id"], row["meta_trial"]) == (1, 1)] == [
        ["1", 2, 3, 1, "book, hand_over, search", 0, 0.5]
    ]


def test_json_lines_hold_each_turn_once_and_are_read_in_any_order(graph, caplog):
    turns = [{"role": role, "content": f"{role} {step}."} for step in range(8) for role in ("user", "assistant")]
    contexts = "MATCH (e:Evaluation) RETURN e.id, e.ctx_all_tools, e.ctx_system ORDER BY e.id"
    with Project(judge="none") as project:
        project.ingest([{"system": "Be brief.", "messages": turns}])
        project.export("all.jsonl")
        before, lines = project.query(contexts), Path("all.jsonl").read_text().splitlines(keepends=True)
        assert ["".join(lines).count(text) for text in ("Be brief.", "assistant 0.")] == [1, 2]

        scenario.empty(graph)
        Path("shuffled.jsonl").write_text("".join(reversed(lines)))
        project.ingest("shuffled.jsonl")
        assert project.query(contexts) == before

        Path("cut.jsonl").write_text("".join(lines[4:]))
        (file,) = project.plan_ingest("cut.jsonl").intake.files
        assert (file.messages, "no context" in file.notices[0]) == (4, True)


def test_a_run_that_never_replies_is_still_a_trial(project):
    silent = [{"role": "user", "content": "Book trip 0."}, calls("book"), result("book", '{"ok": false}')]
    others = [run(0, trial) | {"messages": silent, "reward": reward} for trial, reward in ((1, 0.0), (2, 1.0))]
    project.ingest([run(0, 0), *others])
    assert project.status().gaps == 2
    assert project.query("reliability", {"trait": "meta.reward"})[0]["pass_all"] == pytest.approx(2 / 3)


def test_equal_runs_of_two_cases_in_two_files_are_two(project):
    for task in (0, 1):
        project.ingest([run(0, 0) | {"task_id": task, "reward": task}])
    (row,) = project.query("reliability", {"trait": "meta.reward"})
    assert (row["cases"], row["pass_all"]) == (2, 0.5)
