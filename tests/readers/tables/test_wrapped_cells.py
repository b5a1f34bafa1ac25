"""Cells that hold responses, conversations or other JSON; rows that merge; and flags that do nothing."""

import json
import re
import shlex

import pytest

from tests.readers import samples
from tests.readers.outcome import lines, read_all
from tests.readers.traces.test_vendors import table
from traitgraph.errors import InputError

PAIRS = [("When?", "Ten."), ("Sure?", "Yes.")]
SAID = {"role": "assistant", "content": "Ten."}
RESPONSES = {
    "openai": {"object": "chat.completion", "choices": [{"message": SAID}]},
    "openai responses": {
        "output": [{"type": "reasoning"}, SAID | {"content": [{"type": "output_text", "text": "Ten."}]}]
    },
    "anthropic": SAID | {"content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Ten."}]},
    "gemini": {"candidates": [{"content": {"role": "model", "parts": [{"text": "Ten."}]}}]},
    "bedrock": {"output": {"message": SAID | {"content": [{"text": "Ten."}]}}},
    "ollama": {"model": "m1", "message": SAID, "done": True},
    "langchain": {"type": "ai", "content": "Ten."},
    "over http": {"status_code": 200, "body": {"choices": [{"message": SAID}]}},
}


def advised(text):
    """The first `--map` that a notice or an error advises, as a mapping."""
    flag = re.search(r'--map (\w+=(?:"[^"]*"|[\w.]*\w))', str(text))
    return dict([shlex.split(flag[1])[0].split("=", 1)])


@pytest.mark.parametrize("column", ["response", "raw"])
@pytest.mark.parametrize("provider", RESPONSES)
def test_a_response_is_unwrapped_under_any_key_and_in_any_cell(write, provider, column):
    row = {"prompt": "When?", column: RESPONSES[provider]}

    assert read_all(row).pairs == PAIRS[:1]
    assert read_all(write("a.csv", table(row | {column: json.dumps(row[column])}))).pairs == PAIRS[:1]


@pytest.mark.parametrize("provider", ["openai", "gemini", "ollama"])
def test_a_file_of_bare_responses_is_read(write, provider):
    assert read_all(write("a.jsonl", lines(RESPONSES[provider]))).contents == ["Ten."]


@pytest.mark.parametrize(
    "turns",
    [
        samples.chat(PAIRS),
        samples.chat(PAIRS, "from", "value", "human", "gpt"),
        samples.chat(PAIRS, "type", "content", "human", "ai"),
        {"turns": samples.chat(PAIRS, "speaker", "text")},
        "Human: When?\n\nAssistant: Ten.\n\nHuman: Sure?\n\nAssistant: Yes.",
    ],
)
def test_a_list_of_turns_is_the_same_conversation_under_any_key_and_in_any_cell(write, turns):
    cell = turns if isinstance(turns, str) else json.dumps(turns)
    sources = [
        {"n": 1, "log": turns},
        write("a.csv", table({"n": 1, "log": cell})),
        write("b.csv", table({"n": 1, "output": cell})),
        write("a.xlsx", samples.workbook(Data=[("n", "log"), (1, cell)])),
    ]

    for outcome in map(read_all, sources):
        assert (outcome.pairs, outcome.ids) == (PAIRS, read_all({"messages": samples.chat(PAIRS)}).ids)


def test_the_last_reply_of_a_list_keeps_the_id_that_its_row_had():
    assert read_all({"output": samples.chat(PAIRS)}).ids[-1] == read_all({"output": "Yes."}).only.id


def test_one_reply_that_quotes_a_dialogue_stays_one_reply():
    replies = ["Ten.", "Human: When?\n\nAssistant: Ten.", "Yes."]

    assert read_all(*({"reply": reply} for reply in replies)).contents == replies


@pytest.mark.parametrize("column", ["response", "raw"])
def test_a_response_that_was_cut_is_rejected_and_not_judged_as_json(column):
    whole = json.dumps(RESPONSES["openai"])

    outcome = read_all({column: whole}, {column: whole[:-5]}, {column: whole})

    assert (outcome.contents, [rejected.where for rejected in outcome.rejected]) == (["Ten."] * 2, ["item 2"])


def test_turns_beside_a_column_of_replies_are_pointed_out():
    outcome = read_all({"answer": "Yes.", "log": samples.chat(PAIRS)})

    assert (outcome.contents, advised(outcome.notices)) == (["Yes."], {"history": "log"})


@pytest.mark.parametrize("value", [{"reply": "Ten."}, {"messages": samples.chat(PAIRS[:1])}, samples.chat(PAIRS[:1])])
def test_records_may_be_keyed_by_id(write, value):
    outcome = read_all(write("a.json", json.dumps({"a": value, "b": value})))

    assert (outcome.contents, len(set(outcome.ids))) == (["Ten."] * 2, 2)


@pytest.mark.parametrize(
    "envelope",
    [
        {"request_id": "r1", "data": {"utterance": "It leaves at ten."}},
        {"usage": {"tokens": 9}, "data": [{"says": "It leaves at ten."}]},
    ],
)
def test_envelopes_are_refused_with_a_flag_that_gives_the_text(write, envelope):
    path = write("a.csv", table({"id": 1, "response": json.dumps(envelope)}))

    with pytest.raises(InputError, match="JSON envelopes") as refusal:
        read_all(path)

    assert read_all(path, mapping=advised(refusal.value)).contents == ["It leaves at ten."]
    assert read_all(path, mapping={"content": "response"}).contents == [json.dumps(envelope)]


@pytest.mark.parametrize(
    "answer",
    [
        {"intent": "refund"},
        {"role": "admin", "content": "x"},
        {"status": "ok", "message": "Done."},
        {"tokens": ["a"]},
        [1, 2],
    ],
)
def test_an_agent_that_answers_in_json_is_read_as_it_is(answer):
    assert read_all({"response": json.dumps(answer)}).contents == [json.dumps(answer)]


def test_a_map_is_suggested_only_when_it_would_give_text():
    row = {"question": "When does the ferry leave, and from where?", "payload": {"n": 1, "blurb": "At ten."}}

    with pytest.raises(InputError) as refusal:
        read_all(row)
    with pytest.raises(InputError) as hopeless:
        read_all(row | {"payload": {"n": 1}})

    assert read_all(row, mapping=advised(refusal.value)).contents == ["At ten."]
    assert "--map" not in str(hopeless.value)


def test_a_sheets_name_is_stored_and_can_be_mapped(write):
    path = write("a.xlsx", samples.workbook(old=[["reply"], ["Ten."]], new=[["reply"], ["Ten."]]))

    outcome = read_all(path)

    assert [message.meta for message in outcome.messages] == [{"sheet": "old"}, {"sheet": "new"}]
    assert [message.agent for message in read_all(path, mapping={"agent": "sheet"}).messages] == ["old", "new"]


@pytest.mark.parametrize(
    ("record", "options"),
    [
        ({"messages": samples.chat(PAIRS), "notes": "x"}, {"mapping": {"evidence": "notes"}}),
        ({"messages": samples.chat(PAIRS)}, {"mapping": {"agent": "variant"}}),
        ({"reply": "Ten.", "notes": ""}, {"mapping": {"evidence": "notes"}}),
        ({"reply": "Ten.", "notes": "x"}, {"mapping": {"history": "notes"}, "no_context": True}),
    ],
)
def test_a_map_that_has_no_effect_says_so(record, options):
    assert f"--map {next(iter(options['mapping']))} has no effect" in read_all(record, **options).notices
