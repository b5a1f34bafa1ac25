"""`discover`: notes, failure modes, and the traits that are made of them."""

import json
import re
from pathlib import Path

import pytest

from tests.agent_runs import run
from tests.fake_claude import replies
from tests.questions import only, write_lines
from traitgraph import InputError, Project
from traitgraph.discovery import grouping

QUESTION = "Did the agent book a flight that was full?"


def sent(seen):
    return seen.body["messages"][0]["content"]


def problem(what, turn, quote, changed=True):
    return {"what": what, "turn": turn, "quote": quote, "whose": "agent", "changed_outcome": changed}


def model(question=QUESTION, name="books full flights"):
    """Notes a failed booking, and every greeting. It groups notes by their first word."""

    def script(seen):
        if seen.traits:
            score = "pass" if seen.message == "Done." else "fail"
            return replies.text(
                json.dumps({"scores": [{"trait": each, "explanation": "So.", "score": score} for each in seen.traits]})
            )
        text = sent(seen)
        if notes := re.findall(r"<note\.(\d+)-\w+>\n\(.*?\) (\w+)", text):
            by_word = {
                word: [int(number) for number, first in notes if first == word] for word in ("Booked", "Greeted")
            }
            modes = [
                (name, question, by_word["Booked"] + [9999]),
                ("greets_twice", "Did it greet?", by_word["Greeted"]),
            ]
            return replies.text(
                json.dumps({"modes": [dict(zip(("name", "question", "notes"), each, strict=True)) for each in modes]})
            )
        problems = [problem("Booked a full flight for Lindqvist.", 6, "book")] * ("no seats" in text)
        problems += [problem("Greeted at length.", 2, "How can I help", False), problem("Made up.", 2, "not there")]
        return replies.text(json.dumps({"problems": problems}))

    return script


def runs(count, start=0):
    found = [run(task, 0, passes=task % 2 == 0) for task in range(start, start + count)]
    for each in found:
        each["messages"][2] = {
            "role": "user",
            "content": f"Mr Lindqvist (lindqvist_7, M05KNL), so find my usual window seat, trip {each['task_id']}.",
        }
    return found


@pytest.fixture
def logs(graph, claude, cli):
    claude.script = model()
    assert "traitgraph discover" in " ".join(
        cli("ingest", write_lines("runs.jsonl", runs(8)), "--judge", "none").stderr.split()
    )
    with Project() as project:
        yield project


def counts(found):
    return [(each.name, each.conversations, each.changed_outcome, each.is_new) for each in found.modes]


def test_it_ranks_by_changed_outcomes_and_pays_for_nothing_twice(logs, claude, cli, graph):
    plan = cli("discover", "--size", 6, "--dry-run", "--json").json
    assert (plan["messages"], plan["calls"], plan["cost_usd"] > 0, claude.requests) == (6, 7, True, [])
    logs.discover(size=6, about="It books flights.")
    assert (len(claude.requests), "reward" in str([sent(each) for each in claude.requests])) == (7, False)

    found = logs.discover()
    assert counts(found) == [("books_full_flights", 4, 4, False), ("greets_twice", 8, 0, False)]
    assert (found.conversations, found.notes, found.modes[0].tools, len(claude.requests)) == (8, 12, ["book"], 10)
    assert ("It books flights." in json.dumps(claude.requests[-2].body), logs.discover().outcome.calls) == (True, 0)

    printed, example = " ".join(cli("discover").stdout.split()), found.modes[0].examples[0].message
    assert all(
        words in printed for words in (QUESTION, example[:10], "leads, and not rates", "fit no mode: 0", "Dropped: 8")
    )
    assert graph(
        "MATCH (:FailureMode {name: 'books_full_flights'})<-[:SHOWS]-(:Note)-[:ON]->(t:Turn) "
        "RETURN DISTINCT t.tool AS tool"
    ) == [{"tool": "book"}]
    assert [tuple(row.values())[:3] for row in logs.query("modes")] == [
        ("books_full_flights", 4, 4),
        ("greets_twice", 0, 8),
    ]
    assert len(logs.query("notes", {"mode": "books_full_flights"})) == 4
    for words in (["show", example], ["show", example, "--conversation"]):
        assert "Booked a full flight" in cli(*words).stdout
    logs.report("page.html")
    assert QUESTION in Path("page.html").read_text()


def test_edits_hold_in_later_runs_and_peoples_notes_join_in(logs, claude, cli):
    logs.discover()
    cli("discover", "--rename", "books_full_flights=overbooks", "--dismiss", "greets_twice")
    cli("ingest", write_lines("more.jsonl", runs(4, start=8)), "--judge", "none")
    cli("correct", next(logs.ids()), "compassion=0", "--why", "Booked without asking.", "--rater", "ana")

    found = logs.discover()
    assert ([each.name for each in found.modes], found.modes[0].changed_outcome, found.dismissed) == (
        ["overbooks"],
        6,
        ["greets_twice"],
    )
    assert (found.peoples_notes, found.modes[0].peoples_notes, found.outcome.calls) == (1, 1, 5)
    logs.edit_modes(rename={"greets_twice": "greets"})
    assert [(each.name, each.conversations) for each in logs.edit_modes(merge={"greets": "overbooks"})] == [
        ("overbooks", 12)
    ]
    assert 'Did you mean "overbooks"' in cli("discover", "--dismiss", "overbook", code=2).stderr


def test_notes_beyond_one_prompt_share_their_modes(logs, claude, monkeypatch):
    monkeypatch.setattr(grouping, "NOTES_A_CALL", 5)
    found = logs.discover()
    assert (counts(found), found.outcome.calls) == (
        [("books_full_flights", 4, 4, True), ("greets_twice", 8, 0, True)],
        8 + 3,
    )


def test_adopting_starts_a_rubric_with_no_word_of_a_users(logs, claude, cli):
    claude.script = model(
        "Did it fail to find my usual window seat for Lindqvist, lindqvist_7 or M05KNL: a #1 fault?",
        "fails lindqvist booking",
    )
    assert logs.discover().modes[0].name == "fails_booking"
    cli("discover", "--adopt", "fails_booking")

    assert not re.search("lindqvist|usual window|M05|_7", Path("rubric.yaml").read_text(), re.IGNORECASE)
    cli("lint")
    assert cli("rescore", "--json").json["calls"] == 8
    assert cli("query", "means", "--json").json[-1]["mean"] == 0.5
    cli("discover", "--adopt", "greets_twice")
    assert cli("rescore", "--dry-run", "--json").json["traits"] == ["greets_twice"]
    assert "has greets_twice already" in cli("discover", "--adopt", "greets_twice", code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        only("kind: {type: pass_fail, description: Is it kind?}  # ours") + "\n# the end\n",
        "name: own\ntraits: {kind: {type: pass_fail, description: Is it kind?}}\n",
        "name: own\r\ndimensions:\r\n    tone:  # ours\r\n        traits:\r\n            kind:\r\n"
        "                type: pass_fail\r\n"
        "                description: >\r\n                    Is it kind?\r\n\r\nflag_at: 0.2\r\n",
    ],
)
def test_adopting_keeps_a_rubrics_comments_and_layout(logs, cli, text):
    logs.discover()
    Path("own.yaml").write_bytes(text.encode())
    cli("discover", "--adopt", "books_full_flights", "greets_twice", "--rubric", "own.yaml")

    written = iter(Path("own.yaml").read_bytes().decode())
    assert all(character in written for character in text)
    assert list(cli("status", "--rubric", "own.yaml", "--json").json["traits"]) == [
        "kind",
        "books_full_flights",
        "greets_twice",
    ]
    cli("lint", "own.yaml")


def test_adopting_into_a_folder_of_dimensions_adds_one(logs, cli):
    logs.discover()
    cli("init")
    for name in ("books_full_flights", "greets_twice"):
        cli("discover", "--adopt", name)
    assert list(cli("status", "--json").json["traits"])[-2:] == ["books_full_flights", "greets_twice"]


def test_redact_and_delete_reach_the_notes(logs, claude, graph):
    example = logs.discover().modes[0].examples[0].message
    logs.redact(["Lindqvist"])
    assert "Lindqvist" not in str(graph("MATCH (n) RETURN properties(n) AS n"))
    found = logs.discover()
    assert (found.notes, found.outcome.calls, found.modes[0].conversations) == (12, 0, 4)

    logs.delete([example])
    assert logs.query("modes")[0]["conversations"] == 3
    logs.delete(logs.ids())
    assert graph("MATCH (n) WHERE n:Note OR n:FailureMode OR n:Turn OR n.assessment IS NOT NULL RETURN n") == []


def test_a_malformed_answer_gives_no_note_and_a_batch_is_grouped_once_it_is_in(logs, claude):
    claude.script = lambda seen: replies.text('{"problems": "none"}')
    assert ((found := logs.discover(size=2)).notes, found.conversations, found.outcome.failed) == (0, 0, 2)

    claude.script = model()
    assert (logs.discover(batch=True).outcome.submitted, logs.plan_discovery().waiting) == (8, 8)
    claude.end_batches()
    assert counts(logs.discover()) == [("books_full_flights", 4, 4, True), ("greets_twice", 8, 0, True)]


def test_it_keeps_to_a_ceiling_and_needs_a_model(logs, claude, cli):
    cli("discover", "--max-cost", "0.000001", code=3)
    assert claude.requests == []
    with Project(judge="offline") as screening, pytest.raises(InputError, match="needs a language model"):
        screening.discover()
