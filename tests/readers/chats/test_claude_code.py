import os
import re

import pytest

from tests.readers.outcome import lines, read_all
from tests.readers.samples import code_line
from traitgraph.readers.chats.claude_code import latest_transcript

ASK = code_line("user", "ask", None, "Fix it.")


def text(words):
    return [{"type": "text", "text": words}]


def call(name):
    return [{"type": "tool_use", "name": name, "input": {"path": "a.py"}}]


def result(output):
    return [{"type": "tool_result", "content": output}]


@pytest.fixture
def transcript(write):
    return lambda *entries, **options: read_all(write("session.jsonl", lines(*entries)), **options)


@pytest.mark.parametrize("again", ["", "copy-"], ids=["same uuids", "new uuids"])
def test_lines_with_one_message_id_are_one_message_even_when_repeated(transcript, again):
    def message(prefix):
        return [
            code_line("assistant", f"{prefix}a", "ask", [{"type": "thinking", "thinking": "Hmm."}], "m1"),
            code_line("assistant", f"{prefix}b", f"{prefix}a", text("\n\n"), "m1"),
            code_line("assistant", f"{prefix}c", f"{prefix}b", text("First."), "m1"),
            code_line("assistant", f"{prefix}d", f"{prefix}c", text("Second."), "m1"),
        ]

    assert transcript(ASK, *message(""), ASK, *message(again)).pairs == [("Fix it.", "First.\n\nSecond.")]


def test_a_message_keeps_its_id_as_it_grows_and_in_a_copied_history(transcript):
    start = code_line("assistant", "a", "ask", text("First."), "m1")
    copied = [
        {**line, "sessionId": "other"} for line in (ASK, start, code_line("assistant", "b", "a", text("More."), "m1"))
    ]

    assert transcript(ASK, start).ids == transcript(*copied).ids


@pytest.mark.parametrize(
    ("content", "marks"),
    [
        ("Anything", {"isMeta": True}),
        ("Anything", {"isCompactSummary": True}),
        ("This session is being continued from a previous conversation that ran out of context.", {}),
        ("<command-name>/clear</command-name>", {}),
        ("<local-command-stdout>Done</local-command-stdout>", {}),
        ("<bash-input>ls</bash-input>", {}),
        ("<bash-stdout>a.py</bash-stdout>", {}),
        (text("[Request interrupted by user]"), {}),
        (text("<system-reminder>Be brief.</system-reminder>"), {}),
        (result("ok"), {}),
    ],
)
def test_what_the_user_did_not_type_as_a_prompt_is_none(transcript, content, marks):
    outcome = transcript(
        ASK, code_line("user", "x", "ask", content, **marks), code_line("assistant", "a", "x", "Done.")
    )

    assert outcome.pairs == [("Fix it.", "Done.")]


def test_the_reply_to_a_slash_command_is_not_tied_to_an_answered_prompt(transcript):
    outcome = transcript(
        ASK,
        code_line("assistant", "a", "ask", "Done."),
        code_line("user", "x", "a", "<command-name>/review</command-name>"),
        code_line("assistant", "b", "x", "Looks fine."),
        final_only=True,
    )

    assert outcome.pairs == [("Fix it.", "Done."), (None, "Looks fine.")]


def test_a_fork_counts_on_both_branches_through_lines_that_are_not_messages(transcript):
    outcome = transcript(
        {"type": "file-history-snapshot"},
        ASK,
        code_line("assistant", "a", "ask", "Done."),
        {"type": "unheard-of", "uuid": "p", "parentUuid": "a"},
        code_line("user", "left", "p", "Again."),
        code_line("assistant", "b", "left", "Left."),
        code_line("user", "right", "p", "Again."),
        code_line("assistant", "c", "right", "Right."),
    )

    assert outcome.contents == ["Done.", "Left.", "Right."]
    assert [message.follows for message in outcome.messages] == [None, outcome.ids[0], outcome.ids[0]]


def test_the_prompt_and_order_survive_compaction_and_error_replies(transcript):
    outcome = transcript(
        ASK,
        code_line("assistant", "a", "ask", "Working."),
        code_line("assistant", "e", "a", "API Error: overloaded", model="<synthetic>"),
        {"type": "system", "uuid": "cut", "parentUuid": None, "logicalParentUuid": "e"},
        code_line("user", "s", "cut", "Summary", isCompactSummary=True),
        code_line("assistant", "b", "s", "Done."),
    )

    assert outcome.pairs == [("Fix it.", "Working."), ("Fix it.", "Done.")]
    assert outcome.messages[1].follows == outcome.ids[0]


def test_evidence_holds_the_results_of_parallel_calls_and_nothing_later(transcript):
    first, last = transcript(
        ASK,
        code_line("assistant", "a", "ask", text("Looking.") + call("Read"), "m1"),
        code_line("assistant", "b", "a", call("Grep"), "m1"),
        code_line("user", "r1", "a", result("one")),
        code_line("user", "r2", "b", result(text("two"))),
        code_line("assistant", "c", "r2", "Done."),
    ).messages

    assert first.evidence is None
    assert last.evidence == 'call: Read {"path": "a.py"}\ncall: Grep {"path": "a.py"}\nresult: one\nresult: two'


def test_subagents_are_read_only_when_asked_for_and_change_nothing_else(transcript):
    entries = [
        ASK,
        code_line("user", "s1", None, "Search.", isSidechain=True),
        code_line("assistant", "s2", "s1", "Found.", isSidechain=True),
        code_line("assistant", "a", "missing", "Done."),
    ]

    without, full = transcript(*entries), transcript(*entries, subagents=True)

    assert full.pairs == [("Search.", "Found."), ("Fix it.", "Done.")]
    assert without.messages == full.messages[1:]
    assert "--subagents" in without.notices


def test_a_half_written_last_line_is_named(write):
    content = lines(ASK, code_line("assistant", "a", "ask", "Cut \ud83d")) + '{"type": "assis'

    outcome = read_all(write("session.jsonl", content))

    assert outcome.contents == ["Cut \ufffd"]
    assert [rejected.where for rejected in outcome.rejected] == ["line 3"]


def test_the_latest_transcript_is_found_from_a_folder_inside_the_project(write, tmp_path):
    project = tmp_path.resolve() / "my_app.v2"
    kept_in = "config/projects/" + re.sub("[^A-Za-z0-9]", "-", str(project))
    for age, (name, content) in enumerate([("empty", ""), ("agent-1", "{}"), ("latest", "{}"), ("older", "{}")]):
        os.utime(write(f"{kept_in}/{name}.jsonl", content), (1000 - age, 1000 - age))

    assert latest_transcript(project / "src" / "deep", tmp_path / "config").name == "latest.jsonl"
    assert latest_transcript(tmp_path / "elsewhere", tmp_path / "config") is None
