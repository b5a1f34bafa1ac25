"""OpenAI and Anthropic `messages`, and ShareGPT."""

import json

import pytest

from tests.readers.outcome import lines, read_all
from tests.readers.samples import chat
from tests.readers.traces import spans


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def test_openai_tool_calls_are_evidence_and_not_messages(write):
    said = [
        {"role": "developer", "content": "Be kind."},
        user([{"type": "text", "text": "Weather?"}, {"type": "image_url", "image_url": {"url": "data:"}}]),
        assistant(None, tool_calls=[{"function": {"name": "weather", "arguments": "{}"}}]),
        {"role": "tool", "content": "Rain"},
        assistant([{"type": "text", "text": "It rains."}], weight=0),
    ]

    message = read_all(write("a.jsonl", "\ufeff" + lines({"messages": said, "model": "m", "split": "dev"}))).only

    assert (message.prompt, message.content, message.agent) == ("Weather?", "It rains.", "m")
    assert (message.evidence, message.meta) == ("call: weather {}\nresult: Rain", {"split": "dev"})


def test_anthropic_tool_results_are_not_prompts():
    said = [
        user("Weather?"),
        assistant([{"type": "thinking", "thinking": "Hmm."}, {"type": "tool_use", "name": "weather", "input": {}}]),
        user([{"type": "tool_result", "content": "Timeout", "is_error": True}]),
        assistant("<think>Hmm.</think>I cannot tell."),
    ]

    message = read_all({"system": "Be kind.", "messages": said}).only

    assert (message.prompt, message.content) == ("Weather?", "I cannot tell.")
    assert message.evidence == "call: weather\nerror: Timeout"


def test_evidence_is_bounded_keeps_the_latest_and_ends_with_its_turn():
    results = [{"role": "tool", "content": f"{'x' * 5000} end {number}"} for number in range(50)]

    first, second = read_all(
        {"messages": [user("Go"), *results, assistant("Done."), *chat([("More?", "No.")])]}
    ).messages

    assert len(first.evidence) < 4100
    assert first.evidence.startswith("[44 earlier")
    assert first.evidence.endswith("end 49")
    assert second.evidence is None


def test_final_only_keeps_the_last_reply_of_each_turn_under_the_same_id():
    conversation = {
        "messages": [user("A?"), assistant("Wait."), assistant("A"), user("B?"), assistant("Wait."), assistant("B")]
    }

    everything, final = read_all(conversation), read_all(conversation, final_only=True)

    assert final.ids == everything.ids[1::2]
    assert [message.follows for message in everything.messages] == [None, *everything.ids[:-1]]
    assert [message.follows for message in final.messages] == [None, final.ids[0]]


def test_a_picture_is_not_answered_with_the_words_of_the_turn_before():
    said = [*chat([("A?", "A")]), user([{"type": "image"}]), assistant("A cat.")]

    assert read_all({"messages": said}).pairs == [("A?", "A"), (None, "A cat.")]


@pytest.mark.parametrize(
    "record",
    [
        chat([("A?", "A")]),
        {"messages": [user("A?")], "response": "A"},
        {"messages": [user("A?")], "choices": [{"message": assistant("A")}]},
        {"messages": [user("A?")], "chosen": assistant("A"), "rejected": assistant("B")},
        {"chosen": chat([("A?", "A")]), "rejected": chat([("A?", "B")])},
        {"prompt": "A?", "chosen": [assistant("A")], "rejected": [assistant("B")]},
        {"conversations": [{"from": "human", "value": "A?"}], "chosen": {"from": "gpt", "value": "A"}, "rejected": {}},
    ],
)
def test_the_same_exchange_is_the_same_message_wherever_the_reply_is_kept(write, record):
    outcome = read_all(write("a.json", json.dumps([record])))

    assert outcome.pairs == [("A?", "A")]
    assert outcome.ids == read_all({"messages": chat([("A?", "A")])}).ids


def test_sharegpt_function_calls_and_observations_are_not_speech():
    said = [("human", "天气？"), ("function_call", "weather()"), ("observation", "雨"), ("gpt", "下雨。")]

    message = read_all({"conversations": [{"from": who, "value": text} for who, text in said]}).only

    assert (message.prompt, message.content, message.evidence) == ("天气？", "下雨。", "call: weather()\nresult: 雨")


def test_an_unknown_role_is_named_rather_than_guessed():
    outcome = read_all({"messages": [{"role": "narrator", "content": "Once"}]}, {"messages": chat([("A?", "A")])})

    assert outcome.contents == ["A"]
    assert '"narrator"' in outcome.rejected[0].cause


@pytest.mark.parametrize("odd", [{"role": "narrator", "content": "Later."}, {"content": "Later."}, None])
def test_a_turn_of_an_unknown_speaker_is_lost_alone_and_lends_no_reply_a_wrong_prompt(odd):
    asked, answered = {"role": "user", "content": "A?"}, {"role": "assistant", "content": "A"}

    outcome = read_all({"messages": [asked, odd, answered, odd, {"role": "assistant", "content": "B"}]})

    assert (outcome.pairs, outcome.rejected) == ([("A?", "A"), (None, "B")], [])
    assert "such turns were left out" in outcome.notices


@pytest.mark.parametrize(
    ("kind", "reply", "is_told"),
    [
        *((kind, "Hello.\n\nNo refund.", False) for kind in ("Text", "outputText", "plain_text", "markdown", "")),
        *((kind, "Hello.", False) for kind in ("reasoning", "summary_text", "Thinking", "text (thinking)")),
        *((kind, "Hello.", True) for kind in ("txet", "callout", "final_result", "Text(hidden)")),
    ],
)
@pytest.mark.parametrize("key", ["text", "content"])
def test_no_block_loses_its_text_in_silence_unless_it_is_thinking(write, kind, key, reply, is_told):
    blocks = [{"type": "text", "text": "Hello."}, {"type": kind, key if kind else "text": "No refund."}]
    traced = spans.otlp(spans.chat(1, 1, [spans.said("user", "Hi")], {"role": "assistant", "parts": blocks}))

    for outcome in (read_all({"messages": [user("Hi"), assistant(blocks)]}), read_all(write("a.jsonl", traced))):
        assert (outcome.only.content, f'type "{kind}" were left out' in outcome.notices) == (reply, is_told)
