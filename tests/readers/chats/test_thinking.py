import pytest

from tests.readers import samples
from tests.readers.outcome import read_all
from tests.readers.traces import spans
from traitgraph.readers.chats.thinking import without_thinking


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("<think>Hmm.</think>\nTen.", "Ten."),
        ("Hmm.\n</think>\nTen.", "Ten."),
        ("Hmm.</think>Ten.", "Ten."),
        ("<think>Hmm, and", ""),
        ("<thinking>Use ```</thinking><thinking>Or not.</thinking>Ten.", "Ten."),
        ("Thought: Hmm.\nAction: clock\nAction Input: now\nObservation: 10\nFinal Answer: Ten.", "Ten."),
        ("[THINK]Hmm.[/THINK]Ten.", "Ten."),
        ("Wait.\n<think>Hmm.</think>Ten.", "Wait.\nTen."),
    ],
)
def test_thinking_is_taken_out(text, reply):
    assert without_thinking(text) == reply


@pytest.mark.parametrize(
    "text",
    [
        "Five and five make ten.\nFinal Answer: 10",
        "Thought: a noun, from the verb to think.",
        "Strip the `</think>` tag first.",
        "It writes <think>notes</think>\nand then answers.",
        "Like this:\n```\n<think>Hmm.</think>\n```",
        "The tag is:\n<think>\nand it opens the notes.",
    ],
)
def test_a_reply_that_speaks_of_the_tags_is_left_alone(text):
    assert without_thinking(text) == text


@pytest.mark.parametrize("kind", samples.WRITERS)
def test_thinking_is_not_the_reply_in_any_format(write, kind):
    pairs = [("When?", "Hmm.\n</think>\nTen."), ("Where?", "<think>Hmm, and"), ("Sure?", "Yes.")]

    outcome = read_all(write("input", samples.written(kind, pairs)))

    assert outcome.pairs == [("When?", "Ten."), ("Sure?", "Yes.")]
    assert {message.follows for message in outcome.messages} <= {None, outcome.ids[0]}
    assert not outcome.rejected


@pytest.mark.parametrize("kind", [*samples.WRITERS, "text", "trace"])
@pytest.mark.parametrize(("tag", "fate"), [("</thinking>", "kept"), ("</think>", "taken for thinking")])
def test_only_a_tag_that_templates_open_takes_the_text_before_it_and_never_in_silence(write, kind, tag, fate):
    text = f"The refund is on its way.\n{tag}\nAnything else?"
    others = {"text": text, "trace": spans.otlp(spans.chat(1, 1, [], spans.said("assistant", text)))}

    outcome = read_all(write("input", others.get(kind) or samples.written(kind, [("Well?", text)])))

    assert outcome.contents == [text if fate == "kept" else "Anything else?"]
    assert f"{tag} that closes nothing: the text before it was {fate}" in outcome.notices


REPLIES = ["Hmm.\n</think>\nTen.", "<think>Hmm, and", '{"role": "assistant", "content": "Yes."}']


def test_a_cleaned_message_and_those_after_it_keep_the_ids_of_the_first_release():
    rows = read_all(*({"thread": "t", "reply": reply} for reply in REPLIES))
    chat = read_all({"messages": samples.chat([("Go on.", reply) for reply in REPLIES])})

    assert rows.contents == ["Ten.", "Yes."]
    assert rows.ids == ["64efa27bfd82588bd86b6dc76db430aa", "d8a4aa3ee3c4ea0416ffbd0052300498"]
    assert chat.ids == ["b833bea00c85a7b63911b1e0a6f73cf3", "1aa77eed2b25d1823252329bc87c1d43"]


def test_the_steps_of_a_react_agent_are_evidence_for_its_final_answer(write):
    steps = "Thought: Hmm.\nAction: clock\nAction Input: now\nObservation: 10\nThought: I know.\nFinal Answer: Ten."

    message = read_all(write("chat.txt", f"User: When?\nAssistant: {steps}")).only

    assert (message.content, message.evidence) == ("Ten.", "call: clock now\nresult: 10")
