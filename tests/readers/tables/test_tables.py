"""Columns, scores, meta and dates, whichever kind of file the rows are in."""

from datetime import UTC, datetime

import numpy as np
import pytest

from tests.readers.outcome import lines, read_all
from traitgraph.errors import InputError
from traitgraph.rubric.scales import Scale

SCALES = {"care": Scale(), "stars": Scale(min=1, max=5, step=1)}


def test_columns_are_found_by_their_usual_names_in_any_spelling(write):
    path = write(
        "a.csv",
        "Message ID,AUTHOR_NAME,createdAt (UTC),Question,Answer,Expected Output\n007,Ann,2024-03-05,Why?,35,36\n",
    )

    message = read_all(path).only

    assert (message.source_id, message.agent, message.prompt, message.content) == ("007", "Ann", "Why?", "35")
    assert message.created_at == datetime(2024, 3, 5, tzinfo=UTC)
    assert message.meta == {"expected_output": 36}


def test_two_likely_columns_are_a_doubt_that_map_settles(write):
    path = write("a.csv", "Answer,Reply\nreference,actual\n")

    with pytest.raises(InputError, match=r'"Answer", "Reply".*--map content='):
        read_all(path)
    outcome = read_all(path, mapping={"content": "reply"})

    assert outcome.contents == ["actual"]
    assert outcome.files[0].mapping == {"content": "Reply"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "kind,blurb\ntext,Hello\n"), ("a", "kind,blurb\nx,Hello\n"), ("a.json", '[{"kind": 1, "blurb": "Hi"}]')],
)
def test_an_unknown_table_is_refused_with_its_columns(write, name, content):
    with pytest.raises(InputError, match=r'"kind", "blurb".*--map content='):
        read_all(write(name, content))


def test_a_mistyped_map_gets_a_suggestion(write):
    with pytest.raises(InputError, match='Did you mean "speaker"'):
        read_all(write("a.csv", "speaker,text\nAnn,Hi\n"), mapping={"agent": "speakr"})
    with pytest.raises(InputError, match='Did you mean "content"'):
        read_all(mapping={"contents": "text"})


def test_map_can_reach_into_nested_json_and_can_switch_a_role_off():
    row = {"model": "m", "result": {"choices": [{"text": "Hi"}]}}

    message = read_all(row, mapping={"content": "result.choices.0.text", "agent": ""}).only

    assert (message.content, message.agent, message.meta["model"]) == ("Hi", None, "m")


def test_a_row_that_lacks_its_reply_does_not_borrow_another_column():
    outcome = read_all({"text": "An article"}, {"text": "An article", "response": "A summary"})

    assert outcome.contents == ["A summary"]
    assert [rejected.where for rejected in outcome.rejected] == ["item 1"]


def test_a_key_that_first_appears_late_still_gets_its_role():
    outcome = read_all(*({"content": f"m{number}"} for number in range(150)), {"content": "late", "agent": "Ann"})

    assert outcome.messages[-1].agent == "Ann"


def test_instruction_and_input_together_are_the_prompt():
    assert read_all({"instruction": "Translate.", "input": "Chat", "output": "Cat"}).pairs == [
        ("Translate.\n\nChat", "Cat")
    ]


def test_cells_that_hold_api_messages_give_their_text():
    row = {
        "prompt": [{"role": "user", "content": "Hi?"}],
        "response": {"choices": [{"message": {"role": "assistant", "content": "Hi."}}]},
    }

    assert read_all(row).pairs == [("Hi?", "Hi.")]


def test_scores_are_imported_and_a_blank_one_is_missing(write):
    outcome = read_all(write("a.csv", "content;trait_care;Trait Stars\nA;0,25;5\nB;;1\nC;0; \n"), scales=SCALES)

    assert [message.scores for message in outcome.messages] == [{"care": 0.25, "stars": 5}, {"stars": 1}, {"care": 0}]
    assert not any(message.meta for message in outcome.messages)


@pytest.mark.parametrize("value", [6, 2.5, "high", "#DIV/0!", True, float("inf"), [3], 10**400])
def test_a_score_off_its_scale_rejects_its_row_only(value):
    outcome = read_all({"content": "A", "trait_stars": value}, {"content": "B", "trait_stars": 3}, scales=SCALES)

    assert outcome.contents == ["B"]
    assert str(value)[:20] in outcome.rejected[0].cause
    assert "1 to 5 in steps of 1" in outcome.rejected[0].cause


@pytest.mark.parametrize("word", ["NA", "n/a", "#N/A", "nan", "NaT", "NULL", "None", "\\N"])
def test_a_word_for_no_value_is_a_missing_score_or_time_but_still_a_reply(write, word):
    path = write("a.csv", f"date,content,trait_care\n2024-03-05,A,0.5\n{word},{word},{word}\n")

    last = read_all(path, scales=SCALES).messages[-1]

    assert (last.content, last.created_at, last.scores) == (word, None, {})


def test_scores_for_an_unknown_trait_are_kept_as_meta_with_advice(write):
    outcome = read_all(write("a.csv", "content,trait_wit\nA,0.5\n"), scales=SCALES)

    assert (outcome.only.scores, outcome.only.meta) == ({}, {"trait_wit": 0.5})
    assert "--rubric" in outcome.notices


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[(text, text) for text in ("007", "12345678901234567890", "1,234", "1,2", "12e4", "NaN", "1e+999", "1_000")],
        ("12", 12),
        ("−3.5", -3.5),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("１２", 12),
        ("1\xa0200", 1200),
        ("555 123 456", "555 123 456"),
        ("1.5e-03", 0.0015),
        ("TRUE", True),
    ],
)
def test_only_cells_that_are_plainly_numbers_become_numbers(write, cell, value):
    meta = read_all(write("a.csv", f'content,size,user_id\nA,"{cell}",12\n')).only.meta

    assert meta == {"size": value, "user_id": "12"}
    assert type(meta["size"]) is type(value)


@pytest.mark.parametrize(
    ("cells", "values"),
    [(("1,234", "0,5"), [1.234, 0.5]), (("1.234", "0.5"), [1.234, 0.5]), (("1,234", "7"), ["1,234", 7])],
)
def test_the_other_cells_tell_whether_a_comma_is_a_decimal_mark(write, cells, values):
    outcome = read_all(write("a.csv", "content;size\nA;{}\nB;{}\n".format(*cells)))

    assert [message.meta["size"] for message in outcome.messages] == values


@pytest.mark.parametrize("figure", ["1,200", "(2.5)", "2.5-", "$3"])
def test_a_figure_that_stays_text_among_numbers_is_pointed_out(write, figure):
    outcome = read_all(write("a.csv", f'content,size,code,note\nA,"{figure}",007,fine\nB,35,008,35\n'))

    assert [message.meta["size"] for message in outcome.messages] == [figure, 35]
    (notice,) = outcome.files[0].notices
    assert f'meta_size holds numbers, but values such as "{figure}" were kept as text' in notice


def test_a_table_copied_from_a_chat_is_read_without_its_fence(write):
    outcome = read_all(write("a.csv", "```csv\nid,content\n1,A\n```\n"))

    assert (outcome.contents, outcome.rejected) == (["A"], [])


def test_meta_names_need_no_quotes_and_do_not_collide():
    row = {"content": "A", "Cost ($)": 1, "cost": 2, "topP": 3, "meta_lang": "en", "Größe": 4, "%": 5, 7: 6}

    assert read_all(row).only.meta == {
        "cost_2": 1,
        "cost": 2,
        "top_p": 3,
        "lang": "en",
        "größe": 4,
        "column": 5,
        "7": 6,
    }


def test_everything_is_made_storable(write):
    row = {"id": 10**19, "agent": "é" * 9000, "content": "Cut \ud83d", "a": float("nan"), "b": 2**70, "c": {"d": [1]}}

    message = read_all(write("a.jsonl", lines(row))).only

    assert (message.source_id, message.content) == ("10000000000000000000", "Cut \ufffd")
    assert message.meta == {"b": str(2**70), "c": '{"d": [1]}'}
    assert len(message.agent.encode()) <= 1000
    assert message.agent != read_all({**row, "agent": "é" * 9001}).only.agent
    assert message.id == read_all({**row, "content": "Cut \ufffd"}).only.id


def test_rows_of_a_data_frame_are_read():
    row = {"id": np.int64(7), "content": "A", "trait_care": np.float64("nan"), "tags": np.array(["x", "y"])}

    message = read_all(row, scales=SCALES).only

    assert (message.source_id, message.scores, message.meta) == ("7", {}, {"tags": '["x", "y"]'})


def test_rows_follow_each_other_within_their_conversation(write):
    outcome = read_all(write("a.csv", "thread_id,content\n1,Yes\n2,Yes\n1,Yes\n"))

    assert len(set(outcome.ids)) == 3
    assert [message.follows for message in outcome.messages] == [None, None, outcome.ids[0]]


def test_with_one_row_a_turn_the_users_rows_are_prompts(write):
    rows = ["1,User,Hi?", "2,user,Bye?", "1,assistant,Wait.", "2,assistant,Bye.", "1,assistant,Hi.", "1,user,More?"]
    path = write("a.csv", "\n".join(["conversation_id,role,content", *rows]))

    assert read_all(path).pairs == [("Hi?", "Wait."), ("Bye?", "Bye."), ("Hi?", "Hi.")]
    assert read_all(path, final_only=True).pairs == [("Hi?", "Hi."), ("Bye?", "Bye.")]


def test_a_role_column_of_job_titles_is_only_meta(write):
    outcome = read_all(write("a.csv", "role,content\nassistant,A\nmanager,B\n"))

    assert [message.meta["role"] for message in outcome.messages] == ["assistant", "manager"]


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-14T09:30:00Z",
        "2024-03-14 10:30:00+01:00",
        "2024-03-14 09:30:00 UTC",
        "2024/03/14 09:30",
        "14/03/2024 09:30",
        "3/14/24 9:30 AM",
        "14.03.2024 09:30",
        "14 Mar 2024 09:30",
        "March 14, 2024 5:30am EDT",
        "Thu Mar 14 2024 10:30:00 GMT+0100 (CET)",
        "20240314093000",
        "45365.395833333",
        1710408600,
        "1710408600000",
        datetime(2024, 3, 14, 9, 30),
    ],
)
def test_a_time_is_the_same_however_it_is_spelled(spelling):
    assert read_all({"content": "A", "date": spelling}).only.created_at == datetime(2024, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "spelling", ["soon", "March 2024", "09:30", "31/02/2024", "24-03-05", "14 Mar 2024 9:30 IST", 12]
)
def test_a_time_that_is_none_rejects_its_row(spelling):
    outcome = read_all({"content": "A", "date": "2024-03-14"}, {"content": "B", "date": spelling})

    assert outcome.contents == ["A"]
    assert outcome.rejected[0].cause == f'"{spelling}" is not a date'


@pytest.mark.parametrize("date", ["01/02/2024", "Thu 01/02/2024"])
def test_an_ambiguous_date_is_never_guessed(write, date):
    path = write("a.csv", f"date,content\n{date},A\n")

    with pytest.raises(InputError, match=r"line 2.*01/02/2024.*--date-order"):
        read_all(path)
    assert read_all(path, date_order="dmy").only.created_at.month == 2
    assert read_all(path, date_order="mdy").only.created_at.month == 1


def test_one_date_far_down_the_file_settles_the_order(write):
    path = write("a.csv", "date,content\n" + "01/02/2024,A\n" * 150 + "13/02/2024,B\n")

    assert {message.created_at.month for message in read_all(path).messages} == {2}


def test_a_time_column_of_durations_is_meta(write):
    outcome = read_all(write("a.csv", "time,content\n1.5,A\n"))

    assert (outcome.only.created_at, outcome.only.meta) == (None, {"time": 1.5})
    assert "not dates" in outcome.notices
