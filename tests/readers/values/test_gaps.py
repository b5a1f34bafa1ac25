import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers import samples
from tests.readers.outcome import lines, read_all
from tests.readers.traces import spans
from tests.redaction.made_up import KEY, holds_part_of
from traitgraph.intake.counts import filtered
from traitgraph.readers import ReadOptions, read
from traitgraph.readers.tables.export import gap_row, write_export
from traitgraph.selection import Selection

USER, CALL = {"role": "user", "content": "When?"}, {"function": {"name": "look", "arguments": "{}"}}
RESULT = {"role": "tool", "content": "Ten"}
ASKED = [spans.said("user", "When?")]


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def causes(outcome):
    return [gap.cause for gap in outcome.gaps]


@pytest.mark.parametrize("kind", samples.WRITERS)
@pytest.mark.parametrize("empty", ["", "<think>Hmm, and"])
def test_an_empty_reply_is_a_gap_in_every_format_with_the_key_of_a_later_reply(write, kind, empty):
    def read_with(first, second, **options):
        return read_all(write("input", samples.written(kind, [("Who?", first), ("When?", second)])), **options)

    outcome, later = read_with("Me.", empty, set={"agent": "v1", "meta.run": 1}), read_with("Bo.", "Ten.")

    (gap,) = outcome.gaps
    assert (gap.cause, gap.prompt, gap.agent, gap.meta["run"]) == ("empty", "When?", "v1", 1)
    assert (outcome.contents, outcome.rejected, sum(file.gaps for file in outcome.files)) == (["Me."], [], 1)
    assert "1 reply is empty" in outcome.notices
    assert [message.trial_key == gap.key for message in later.messages] == [False, True]
    assert not later.gaps


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["Ten.", "", None, " \n", []]), min_size=1, max_size=12))
def test_every_trial_is_a_message_or_a_gap_with_a_stable_id_of_its_own(replies):
    chats = [{"messages": [USER, assistant(reply)]} for reply in replies]

    outcome = read_all(*chats)

    ids = [gap.id for gap in outcome.gaps]
    assert len(outcome.messages) == replies.count("Ten.") == len(replies) - len(set(ids))
    assert [gap.id for gap in read_all(*chats, chats[0]).gaps][: len(ids)] == ids


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"messages": [USER]}, []),
        ({"messages": [USER, assistant(None, tool_calls=[CALL]), RESULT]}, []),
        ({"messages": [USER, assistant(""), assistant("Ten.")]}, []),
        ({"messages": [USER, assistant("Ten."), assistant("")]}, []),
        ({"messages": [USER, assistant("Wait.", tool_calls=[CALL]), RESULT, assistant("")]}, ["empty"]),
        (
            {"messages": [USER, assistant([{"type": "thinking", "thinking": "Hmm."}]), USER, assistant("Ten.")]},
            ["empty"],
        ),
        ({"messages": [USER], "response": None}, ["empty"]),
        ({"messages": [USER], "response": None, "error": {"message": "Timed out"}}, ["error"]),
        ({"prompt": "When?", "response": assistant(None, tool_calls=[CALL])}, []),
        ({"prompt": "When?", "response": None, "error": "Timed out"}, ["error"]),
        ({"prompt": {"raw": "When?"}, "provider": "lab", "error": "Timed out"}, ["error"]),
    ],
)
def test_only_a_reply_that_was_owed_is_a_gap(record, expected):
    outcome = read_all(record)

    assert (causes(outcome), outcome.rejected) == (expected, [])


def test_a_crashed_sample_is_one_gap_that_only_a_whole_run_of_it_closes(write):
    def log(task_id, *some):
        return write("log.json", json.dumps({"eval": {"task": "quiz", "task_id": task_id}, "samples": some}))

    crashed = {"id": 1, "epoch": 2, "input": "When?", "error": {"message": f"Bad key {KEY}", "traceback": "…"}}
    outcome = read_all(
        log("t1", crashed, crashed | {"id": 2, "messages": [USER, assistant("Wait."), USER, assistant("")]})
    )
    again = read_all(log("t2", *({"id": 1, "epoch": epoch, "messages": [USER, assistant("Ten.")]} for epoch in (1, 2))))

    first = outcome.gaps[0]
    assert causes(outcome) == ["error", "error"]
    assert (first.source_id, first.prompt, first.meta["epoch"]) == ("1", "When?", 2)
    assert first.meta["error"].startswith("Bad key")
    assert not holds_part_of(KEY, repr(outcome))
    assert outcome.only.trial_key is None
    assert [message.trial_key == first.key for message in again.messages] == [False, True]


@pytest.mark.parametrize("is_retried", [False, True])
def test_an_api_error_in_a_coding_session_is_a_gap_unless_a_reply_follows(write, is_retried):
    session = [
        samples.code_line("user", "u1", None, "When?"),
        samples.code_line("assistant", "a1", "u1", "API Error: 529", model="<synthetic>", isApiErrorMessage=True),
        *[samples.code_line("assistant", "a2", "a1", "Ten.")] * is_retried,
    ]

    assert causes(read_all(write("a.jsonl", lines(*session)))) == ["error"] * (not is_retried)


def failed(trace, number, more=None):
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": ASKED, **(more or {})}
    return spans.span(trace, number, attributes) | {"status": {"code": 2}}


def answered(trace, number, more=None, text="Ten."):
    return spans.chat(trace, number, ASKED, spans.said("assistant", text), more)


SESSION = {"gen_ai.conversation.id": "s1"}


@pytest.mark.parametrize(
    ("recorded", "expected"),
    [
        ([failed(1, 1), failed(1, 2)], ["error"]),
        ([failed(1, 1), answered(1, 2)], []),
        ([failed(1, 1, SESSION), answered(2, 1, SESSION)], []),
        ([answered(1, 1, SESSION), failed(2, 1, SESSION)], ["error"]),
        ([failed(1, 1), answered(2, 1)], ["error"]),
        ([answered(1, 1, text="")], ["empty"]),
        ([answered(1, 1, text="__REDACTED__")], []),
        ([spans.span(1, 1, {"gen_ai.operation.name": "chat"})], []),
    ],
)
def test_a_model_call_that_gave_nothing_is_a_gap_unless_it_was_tried_again(write, recorded, expected):
    outcome = read_all(write("a.jsonl", spans.otlp(*recorded)))

    assert causes(outcome) == expected
    assert all(gap.prompt == "When?" for gap in outcome.gaps)
    assert all(gap.key == message.trial_key for gap in outcome.gaps for message in outcome.messages)


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_a_gap_travels_in_an_export_and_can_be_given_to_another_agent(tmp_path, format):
    row = {"id": 7, "agent": "v1", "prompt": "=When?", "reply": "", "date": "2026-01-01", "variant": "1", "size": 2}
    (gap,) = read_all(row).gaps
    path = tmp_path / f"a.{format}"
    message = dict.fromkeys(gap_row(gap).keys() - {"traitgraph_gap"}) | {"traitgraph_id": "a", "content": "Ten."}

    write_export(path, format, list(message if format == "jsonl" else gap_row(gap)), [message, gap_row(gap)])

    outcome, (copy,) = read_all(path), read_all(path, set={"agent": "v2"}).gaps
    assert (outcome.gaps, outcome.contents, outcome.only.meta) == ([gap], ["Ten."], {})
    assert (copy.agent, copy.key, copy.id == gap.id) == ("v2", gap.key, False)


def test_filters_apply_to_gaps_but_only_messages_count_to_the_limit():
    rows = [
        {"id": at, "agent": agent, "reply": reply}
        for at, (agent, reply) in enumerate(zip("baaa", ["", "", "Ten.", ""], strict=True))
    ]

    *taken, _ = filtered(read(rows, ReadOptions()), Selection(agent="a", limit=1))

    assert [item.source_id for item in taken] == ["1", "2"]


def test_the_public_log_has_fifteen_crashed_samples(public_data):
    old, new = (read_all(public_data / f"unfamiliar/inspect-{name}.json") for name in ("old", "new-errored"))

    assert causes(new) == ["error"] * 15
    assert "15 trials ended in an error (item 6" in new.notices
    assert {each.trial_key for each in old.messages} == {each.trial_key for each in new.messages} | {
        gap.key for gap in new.gaps
    }
