"""Tables in which not every row is a reply, or in which the reply's column is not the one with the usual name."""

import pytest

from tests.readers.outcome import read_all
from traitgraph.errors import InputError

ASKED, ANSWERED, SUMMARY = "When does the ferry leave?", "It leaves at ten.", "A question about the ferry."
TURNS = [{"speaker": "user", "text": ASKED}, {"speaker": "agent", "text": ANSWERED}]


@pytest.mark.parametrize(
    ("rows", "advice", "mapping", "pairs"),
    [
        ([{"text": SUMMARY, "turns": TURNS}], "--map content=turns", {"content": "turns"}, [(ASKED, ANSWERED)]),
        ([{"text": SUMMARY, "turns": TURNS}], "--map history=turns", {"history": "turns"}, [(None, SUMMARY)]),
        (
            [{"message": ASKED, "bot": ANSWERED}],
            f'--map prompt=message --map content=bot, which gives "{ANSWERED}"',
            {"prompt": "message", "content": "bot"},
            [(ASKED, ANSWERED)],
        ),
        (
            [{"node": "tools", "input": "{}", "output": "10:00"}, {"node": "agent", "input": "10", "output": ANSWERED}],
            '"node" has "tools", "agent".*--map speaker=',
            {"speaker": ""},
            [("{}", "10:00"), ("10", ANSWERED)],
        ),
        (
            [{"type": "say", "say": "user_feedback", "text": ASKED}, {"type": "say", "say": "text", "text": ANSWERED}],
            '"say" has "user_feedback".*--map speaker=',
            {"speaker": ""},
            [(None, ASKED), (None, ANSWERED)],
        ),
        (
            [{"message": ASKED, "final_answer": ANSWERED}],
            "content=final_answer",
            {"content": "message"},
            [(None, ASKED)],
        ),
        (
            [{"text": "User: Hello"}, {"text": "Bot: Hi"}],
            "a user's label.*--map speaker=",
            {"speaker": ""},
            [(None, "User: Hello"), (None, "Bot: Hi")],
        ),
        ([{"question": ASKED}, {"llm_output": ANSWERED}], "--map prompt=", {"prompt": ""}, [(None, ANSWERED)]),
    ],
)
def test_a_doubtful_table_is_refused_with_a_flag_that_settles_it(rows, advice, mapping, pairs):
    with pytest.raises(InputError, match=advice):
        read_all(*rows)

    assert read_all(*rows, mapping=mapping).pairs == pairs


@pytest.mark.parametrize(
    ("column", "user", "agent"),
    [
        ("speaker", "Ann", "Bot"),
        ("role", 0, 1),
        ("role", "Ann", "assistant"),
        ("type", "Question", "Answer"),
        ("direction", "sent", "received"),
    ],
)
def test_rows_of_two_sides_are_refused_unless_all_are_said_to_be_replies(column, user, agent):
    rows = [{column: user, "text": ASKED}, {column: agent, "text": ANSWERED}] * 2

    with pytest.raises(InputError, match=f'"{column}" has "{user}", "{agent}".*--map speaker='):
        read_all(*rows)
    assert read_all(*rows, mapping={"speaker": ""}).contents == [ASKED, ANSWERED] * 2


@pytest.mark.parametrize(
    "row",
    [
        {"text": ANSWERED, "turns": TURNS},
        {"text": ANSWERED, "history": [*TURNS, TURNS[0]]},
        {"text": ANSWERED, "bot": "Harbour Helper 2.1"},
        {"text": ANSWERED, "model_input": ASKED},
        {"text": ANSWERED, "type": "user_story"},
        {"response": ANSWERED, "prompt": ASKED, "task_type": "tool"},
    ],
)
def test_a_table_that_only_resembles_a_doubtful_one_is_read(row):
    assert read_all(row).contents == [ANSWERED]


@pytest.mark.parametrize(("user", "agent"), [("user", "bot"), ("Human", "AI"), ("usuario", "asistente")])
def test_columns_named_for_the_speakers_are_the_prompt_and_the_reply(user, agent):
    message = read_all({user: ASKED, agent: ANSWERED}).only

    assert (message.prompt, message.content, message.agent) == (ASKED, ANSWERED, None)


def test_neither_the_users_column_nor_a_time_is_suggested_for_the_replies():
    with pytest.raises(InputError, match="--map content=said,"):
        read_all({"user": ASKED * 2, "ts": "2026-03-05T09:30:00Z", "said": "Ten"})


def test_a_users_column_that_may_hold_the_prompts_is_pointed_out():
    assert "--map prompt=user" in read_all({"user": ASKED, "response": ANSWERED}).notices
    assert read_all({"user": "Ann Lee", "response": ANSWERED}).notices == ""
