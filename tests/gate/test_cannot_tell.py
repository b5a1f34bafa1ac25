"""No gate passes on what it did not see."""

import csv
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.fake_claude import replies
from tests.questions import everything_stored, only, write_lines
from tests.readers.traces.spans import otlp, said
from tests.readers.traces.test_crashes import TEN, crash, desk, model
from tests.scenario import PUBLIC_DATA, RUBRIC, needs_public_data, posts, write_csv
from traitgraph import Selection

OK = "ok: {type: pass_fail, description: Is it right?}"
CHECK = ("check", "--agent", "b", "--min-mean", "ok=0.9")
COMPARE = ("compare", "a", "b", "--fail-if-worse")


@pytest.fixture(autouse=True)
def _all_pass(project, claude, rubric):
    rubric.write(only(OK))
    claude.score_with = lambda seen, trait: "pass"


def chats(agent, *, empty=0, first=0, count=40):
    def reply(n):
        return {"role": "assistant", "content": "" if n < empty else f"Answer {n} of {agent}."}

    asked = ({"role": "user", "content": f"Question {n}?"} for n in range(first, count))
    return [{"model": agent, "messages": [question, reply(n)]} for n, question in enumerate(asked, first)]


def results(cli, expected):
    for command in (CHECK, COMPARE):
        ran = cli(*command, "--json", "--junit", "out.xml", code=int(expected != "pass"))
        assert (ran.json["result"], ran.json["passed"]) == (expected, expected == "pass")
        assert ElementTree.parse("out.xml").find("testsuite").get("failures") == str(int(expected != "pass"))
        assert ("To settle it" in " ".join(ran.stderr.split())) == (expected == "cannot_tell")


@pytest.mark.parametrize(("refused", "expected"), [(39, "cannot_tell"), (2, "pass")])
def test_refused_replies_count_as_the_worst(project, claude, cli, refused, expected):
    project.ingest(chats("a"))
    claude.script = lambda seen: replies.refusal() if int(seen.message.split()[1]) < refused else None
    project.ingest(chats("b"))
    results(cli, expected)


def test_a_failure_outranks_the_doubt(project, claude, cli):
    project.ingest(chats("a"))
    claude.score_with = lambda seen, trait: "fail"
    project.ingest(chats("b", empty=20))
    results(cli, "fail")


def test_a_loss_on_too_few_cases_for_two_traits_is_told_how_many_are_enough(project, claude, rubric):
    rubric.write(only(OK, "kind: {type: pass_fail, description: Is it kind?}"))
    claude.score_with = lambda seen, trait: "fail" if "of b" in seen.message else "pass"
    project.ingest([*chats("a", count=7), *chats("b", count=7), *chats("c", count=2)])
    for cases in (6, 5):
        few = Selection(where=f"e.prompt < 'Question {cases}'")
        found = project.compare("a", "b", select=few)
        assert (found.result, "it takes 7 cases" in found.traits["ok"].doubt) == ("cannot_tell", True)
        assert project.compare("a", "b", select=few, traits=["ok"]).result == ("fail" if cases == 6 else "cannot_tell")
    assert project.compare("b", "a", select=few).result == "pass"
    assert project.compare("a", "b").result == "fail"
    assert "c lacks 3 scores" in project.compare("a", "c", select=few).traits["ok"].doubt


def test_a_sample_that_leaves_next_to_no_pairs_does_not_pass(cli):
    rows = [
        {"agent": agent, "case": n, "conversation": f"{agent}{n}", "content": f"Answer {n} of {agent}."}
        for agent in "ab"
        for n in range(16)
    ]
    cli("ingest", write_lines("rows.jsonl", rows), "--sample", "40%")
    ok = cli(*COMPARE, "--json", code=1).json["traits"]["ok"]
    assert (0 < ok["pairs"] < 6, ok["pairs"] + ok["unsampled"], ok["not_applicable"]) == (True, 16, 0)
    said = " ".join(cli(*COMPARE, code=1).stdout.split())
    assert ("outside the sample" in said, "rescore --sample 100%" in said) == (True, True)
    cli("query", "reliability")
    cli("ingest", write_lines("crashed.jsonl", [{"agent": "c", "case": 1, "prompt": "Well?", "content": ""}]))
    assert "would count every crashed trial" in cli("query", "reliability", code=2).stderr
    cli("rescore", "--sample", "100%")
    cli(*COMPARE)


def test_a_gain_on_the_part_that_was_judged_in_full_does_not_hide_a_loss_on_the_rest(project, claude):
    def rows(cases, failing):
        texts = {agent: "Bad" if agent == failing else "Good" for agent in "ab"}
        return [
            {"agent": agent, "case": n, "conversation": f"c{n}", "content": f"{text} answer {n}."}
            for agent, text in texts.items()
            for n in cases
        ]

    claude.score_with = lambda seen, trait: "fail" if "Bad" in seen.message else "pass"
    project.ingest(rows(range(16), failing="a"))
    project.ingest(rows(range(16, 56), failing="b"), sample="10%")
    found = project.compare("a", "b")
    ok = found.traits["ok"]
    assert (ok.difference > 0, found.result, "unlike rates" in ok.doubt) == (True, "cannot_tell", True)
    project.rescore(sample="100%")
    assert project.compare("a", "b").result == "fail"


def test_empty_replies_are_named_stored_exported_and_filled(project, cli, graph):
    project.ingest(chats("a"))
    ingested = cli("ingest", write_lines("b.jsonl", chats("b", empty=39)), "--json")
    assert (ingested.json["gaps"], "39 replies are empty" in ingested.stderr) == (39, True)
    cli("ingest", "b.jsonl")
    results(cli, "cannot_tell")
    assert project.check(min_mean={"ok": 0.9}, select=Selection(agent="a")).passed

    for file in ("all.jsonl", "all.csv", "all.parquet"):
        cli("export", file)
        assert cli("delete", "--where", "true", "--yes", "--json").json == {"selected": 41, "deleted": 41, "gaps": 39}
        cli("ingest", file, "--keep-fingerprints", "--judge", "none")
        results(cli, "cannot_tell")
    with Path("all.csv").open(encoding="utf-8-sig") as table:
        kinds = Counter((row["traitgraph_gap"], bool(row["content"]), row["trait_ok"]) for row in csv.DictReader(table))
    assert kinds == {("", True, "1.0"): 41, ("empty", False, ""): 39}

    project.ingest(chats("b", count=39))
    cli("ingest", "b.jsonl")
    assert graph("MATCH (g:Gap) RETURN g") == []
    results(cli, "pass")


def test_a_gap_is_redacted_like_a_message(project, graph):
    project.ingest(chats("b", empty=1, count=1))
    assert project.redact("Question 0").messages == 1
    project.ingest(chats("c", empty=1, count=1))
    assert "Question 0" not in everything_stored(graph)


def test_cases_that_b_never_answered_count_unless_both_sides_are_filtered(project, cli):
    project.ingest([*chats("a"), *chats("b", first=30)])
    assert cli(*COMPARE, "--json", code=1).json["result"] == "cannot_tell"
    cli(*COMPARE, "--where", "e.prompt =~ 'Question 3..'")
    cli("compare", "b", "a", "--fail-if-worse")


@pytest.mark.parametrize("of_b", ["", "not_applicable"])
def test_a_trait_that_no_reply_of_b_has(project, cli, rubric, of_b):
    rubric.write(only(OK, "timely: {type: pass_fail, applies_if: It promises., description: Is it?}"))
    for agent, timely in (("a", "pass"), ("b", of_b)):
        rows = [row | {"agent": agent, "trait_ok": 1, "trait_timely": timely} for row in posts(3)]
        cli("ingest", write_csv(f"{agent}.csv", rows), "--judge", "none")
    assert "Cannot tell for timely: no reply of b" in cli(*COMPARE, code=1).stderr
    cli(*COMPARE, "--traits", "ok")


def test_two_judges_or_wordings_are_not_compared_but_a_correction_is_no_judge(project, cli, rubric, claude):
    claude.score_with = None
    rubric.write(RUBRIC)
    cli("ingest", write_csv("a.csv", posts(4)), "--set", "agent=a")
    cli("ingest", "a.csv", "--set", "agent=b", "--judge", "offline")
    found = cli(*COMPARE, "--judge", "offline", "--json", code=1)
    assert (found.json["result"], "different judges" in " ".join(found.stderr.split())) == ("cannot_tell", True)

    project.rescore()
    project.correct(next(project.ids()), {"honesty": 1})
    cli(*COMPARE)
    rubric.reword("pressure")
    project.rescore(select=Selection(agent="b"))
    assert "Cannot tell for pressure:" in cli(*COMPARE, code=1).stderr


def test_the_screens_scores_pass_only_a_gate_that_was_given_the_screen(cli, rubric):
    rubric.write(RUBRIC)
    for agent in "ab":
        cli("ingest", write_csv("a.csv", posts(4)), "--set", f"agent={agent}", "--judge", "offline")
    for command in (("check", "--min-mean", "ethos=0"), ("check", "--up-to-date"), COMPARE):
        assert cli(*command, "--json", code=1).json["result"] == "cannot_tell"
        cli(*command, "--judge", "offline")


@needs_public_data
def test_crashed_inspect_samples_do_not_pass(cli, rubric):
    rubric.write(only("ok: {check: {regex: Answer}}"))
    folder = PUBLIC_DATA / "unfamiliar"
    cli("ingest", folder / "inspect-old.json", "--set", "agent=a")
    assert (
        "15 trials ended in an error" in cli("ingest", folder / "inspect-new-errored.json", "--set", "agent=b").stderr
    )
    results(cli, "cannot_tell")


def test_a_trace_that_crashed_in_a_tool_does_not_pass_until_it_is_answered(cli, graph):
    def ingest(name, *recorded):
        Path(name).write_text(otlp(*recorded))
        return cli("ingest", name, "--set", "agent=b", "--json").json

    other = [desk(2, {}), model(TEN, trace=2, sent=[said("user", "Who?")])]
    assert ingest("a.jsonl", *crash(), *other)["gaps"] == 1
    assert graph("MATCH (g:Gap) RETURN g.meta_error AS error") == [{"error": "timetable failed: no such port"}]
    (condition,) = cli(*CHECK, "--json", code=1).json["conditions"]
    assert (condition["result"], "could be 0.500" in condition["doubt"]) == ("cannot_tell", True)

    ingest("b.jsonl", desk(3), model(TEN, trace=3))
    cli(*CHECK)


def test_a_score_of_a_text_that_has_changed_is_lacking(project, claude, cli):
    rows = [{"id": n, "prompt": f"Question {n}?", "content": f"Answer {n}."} for n in range(12)]
    project.ingest([row | {"agent": agent} for row in rows for agent in "ab"])
    results(cli, "pass")
    claude.script = lambda seen: replies.refusal()
    project.ingest([row | {"agent": "b", "content": f"{row['content']} And worse."} for row in rows])
    project.rescore()
    results(cli, "cannot_tell")


def dialogues(agent, *more):
    """Twenty conversations, of which eighteen go on with these replies."""
    found = chats(agent, count=20)
    for n, each in enumerate(found[2:]):
        for reply in more:
            each["messages"] += [{"role": "user", "content": f"More {n}?"}, {"role": "assistant", "content": reply}]
    return found


def test_conversations_that_go_on_or_break_off_do_not_pass_on_their_start(project, claude, cli, rubric):
    rubric.write(only("ok: {type: pass_fail, unit: conversation, description: Was it resolved?}"))
    claude.score_with = lambda seen, trait: "fail" if "Bad" in seen.message else "pass"
    project.ingest([*dialogues("a"), *dialogues("longer", "Bad."), *dialogues("broken", "")])

    assert project.compare("a", "longer").result == "fail"
    compared = project.compare("a", "longer", pair_by="prompt")
    assert (compared.result, compared.traits["ok"].doubt[:16]) == ("cannot_tell", "18 conversations")
    (condition,) = project.check(min_mean={"ok": 0.5}, select=Selection(agent="broken")).conditions
    assert (condition.result, "could be 0.100" in condition.doubt) == ("cannot_tell", True)


def test_every_summary_counts_the_gaps(project, cli):
    project.ingest(chats("b", empty=7))
    assert "33 messages and 7 gaps" in cli("status").stdout
    for words in (["query", "means"], ["export", "b.csv", "--long"], ["check", "--up-to-date"]):
        assert "left out (7)" in " ".join(cli(*words).output.split()), words
    assert "The last rows (7) are empty replies" in cli("export", "b.csv").stderr
