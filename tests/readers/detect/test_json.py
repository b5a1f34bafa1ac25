import json

import pytest

from tests.readers.outcome import lines, read_all
from traitgraph.errors import InputError

A, B = {"content": "A"}, {"content": "B"}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([A, B]),
        json.dumps(["A", "B"]),
        json.dumps({"count": 2, "data": {"items": [A, B]}, "links": [{"rel": "next"}]}),
        json.dumps({"content": ["A", "B"], "n": [1, 2]}),
        json.dumps({"content": {"0": "A", "1": "B"}}),
        json.dumps(A, indent=1) + json.dumps(B, indent=1),
        lines(A, B),
        '\ufeff// exported today\n[{"content": "A", "loss": NaN}, {"content": "B"},]',
        f"```json\n{json.dumps([A, B])}\n```",
    ],
)
def test_the_usual_ways_to_put_rows_in_json_are_read(write, content):
    outcome = read_all(write("a.json", content))

    assert outcome.contents == ["A", "B"]
    assert not outcome.rejected


def test_one_object_with_a_reply_is_a_row_even_if_it_holds_a_list_of_texts(write):
    assert read_all(write("a.json", json.dumps({"answer": "A", "sources": [{"text": "B"}]}))).contents == ["A"]


def test_two_lists_of_messages_are_a_doubt(write):
    with pytest.raises(InputError, match='"train", "test"'):
        read_all(write("a.json", json.dumps({"train": [A], "test": [B]})))


@pytest.mark.parametrize(
    "bad", ['{"content": "cut', "oops", "7", '{"other": 1}', '{"content": ' + "9" * 5000 + "}"], ids=range(5)
)
@pytest.mark.parametrize("line", [1, 2, 3])
def test_one_bad_line_is_named_and_the_rest_is_read(write, bad, line):
    content = [json.dumps(A), json.dumps(B)]
    content.insert(line - 1, bad)
    path = write("a.jsonl", "\n".join(content))

    outcome = read_all(path)

    assert outcome.contents == ["A", "B"]
    assert [(rejected.source, rejected.where) for rejected in outcome.rejected] == [(str(path), f"line {line}")]


def test_a_last_line_cut_inside_a_character_does_not_change_the_encoding(write):
    outcome = read_all(write("a.jsonl", '{"content": "é"}\n{"content": "é'.encode()[:-1]))

    assert outcome.contents == ["é"]
    assert "half-written" in outcome.rejected[0].cause


def test_an_array_that_stops_short_gives_its_whole_items(write):
    outcome = read_all(write("a.json", '[\n{"content": "A"},\n{"content": "B'))

    assert outcome.contents == ["A"]
    assert [rejected.where for rejected in outcome.rejected] == ["line 3"]


def test_a_fault_inside_an_array_names_its_line(write):
    with pytest.raises(InputError, match=r"a\.json, line 3: not valid JSON"):
        read_all(write("a.json", '[\n{"content": "A"},\n{"content": B},\n{"content": "C"}\n]'))


@pytest.mark.parametrize(
    "content", ["", " \n", "[]", '{"data": []}', '{"messages": [{"role": "user", "content": "Hi"}]}']
)
def test_a_valid_file_with_no_replies_is_reported_by_name(write, content):
    path = write("a.json", content)

    assert [(file.source, file.messages) for file in read_all(path).files] == [(str(path), 0)]


def test_a_named_format_that_does_not_fit_lists_the_keys(write):
    with pytest.raises(InputError, match=r'not in the chatgpt format.*"content"'):
        read_all(write("a.json", json.dumps([A])), format="chatgpt")


def test_a_comma_before_the_last_brace_is_not_taken_for_a_file_cut_short(write):
    with pytest.raises(InputError, match="nothing follows a comma"):
        read_all(write("a.json", '{"messages": [{"role": "assistant", "content": "Ten."}],}'))
