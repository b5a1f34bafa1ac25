"""Conversations of shapes that no reader knows are read by who spoke, or refused, and never misread."""

import json
import random
from collections import Counter

import pytest

from tests.readers.outcome import lines, read_all
from traitgraph.errors import InputError

ASKED, ANSWERED = "When does the ferry leave?", "It leaves at ten."
PAIR = [(ASKED, ANSWERED)]
TURNS = [{"source": "user", "text": ASKED}, {"source": "agent", "text": ANSWERED}]
SPELLINGS = {
    "user": ["user", "Human", "USER", "customer", "user_message", "HumanMessage"],
    "assistant": ["assistant", "AI", "bot", "agent", "model", "AIMessage", "agent_response", "Purser"],
    "system": ["system", "System", "developer"],
    "tool": ["tool", "tool_result", "function", "observation", "ToolMessage"],
}


def disguised(chance):
    """Return a conversation under random keys and spellings, nested at random, and its prompts and replies."""
    odd = ["".join(chance.choices("bcdfgkz", k=6)) for _ in range(6)]
    speaker = chance.choice(["role", "from", "source", "author", "type", "who", odd[0], odd[0]])
    text = chance.choice(["content", "text", "message", "value", "body", odd[1], odd[1]])
    spelled = {role: chance.choice(spellings) for role, spellings in SPELLINGS.items()}
    said, pairs = [("system", "You sell tickets.")] * chance.randint(0, 1), []
    for number in range(chance.randint(1, 3)):
        pairs.append((f"Is ferry {number} late?", f"Ferry {number} is on time."))
        results = [("tool", f"delay of {number} minutes")] * chance.randint(0, 1)
        said += [("user", pairs[-1][0]), *results, ("assistant", pairs[-1][1])]
    form = chance.choice(
        [
            lambda who, words: {speaker: who, text: words},
            lambda who, words: {speaker: who, text: [{"type": "text", "text": words}]},
            lambda who, words: {odd[2]: {speaker: who}, text: words},
            lambda who, words: {speaker: who, odd[2]: {text: words}},
            lambda who, words: {odd[2]: {speaker: who, text: words}},
        ]
    )
    value = [form(spelled[role], words) for role, words in said]
    for level in range(chance.randint(0, 3)):
        key = chance.choice(["messages", "history", "data", "conversation", "output", odd[3 + level]])
        value = chance.choice([{key: value}, {"id": "c1", key: value}, [{key: value}], [{key: json.dumps(value)}]])
    return value, pairs


def test_a_disguised_conversation_is_read_rightly_or_refused(write):
    results = Counter()
    for seed in range(300):
        value, pairs = disguised(random.Random(seed))
        try:
            outcome = read_all(write("chat.json", json.dumps(value)), keep_secrets=True)
        except InputError:
            results["refused"] += 1
            continue
        is_refused = outcome.rejected and not outcome.messages
        assert is_refused or outcome.pairs == pairs, f"seed {seed}: {json.dumps(value)}"
        results["refused" if is_refused else "read"] += 1

    assert results["read"] > 3 * results["refused"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"party,line\nCustomer,{ASKED}\nAgent,{ANSWERED}\n"),
        ("a.csv", f"is_bot,text\n0,{ASKED}\n1,{ANSWERED}\n"),
        ("a.csv", f"speaker,text\nCustomer,{ASKED}\nMaya,{ANSWERED}\n"),
        ("a.csv", f'id,text\n1,"User: {ASKED}\nAgent: {ANSWERED}"\n'),
        ("a.md", f"# Ferries\n\n## User\n\n{ASKED}\n\n## Assistant\n\n{ANSWERED}\n"),
        ("a.txt", f"You said:\n{ASKED}\nChatGPT said:\n{ANSWERED}\n"),
        ("a.csv", f"inbound,text\nTrue,{ASKED}\nFalse,{ANSWERED}\n"),
        (
            "a.jsonl",
            lines({"sent": [{"role": "user", "content": ASKED}], "got": {"role": "model", "content": ANSWERED}}),
        ),
        ("a.json", json.dumps({"message": "ok", "data": TURNS})),
        ("a.jsonl", lines({"log": [*TURNS, {"source": "error", "text": "The line was lost."}]})),
        ("a.jsonl", lines({"chat": [["user", ASKED], ["bot", ANSWERED]]})),
        ("a.jsonl", lines({"chat": [{"user": ASKED}, {"bot": ANSWERED}]})),
        ("a.jsonl", lines({"top": {"role": "prompter", "text": ASKED, "replies": [{"role": "ai", "text": ANSWERED}]}})),
        (
            "a.jsonl",
            lines(
                {"source": "user", "type": "TextMessage", "content": ASKED},
                {"source": "clerk", "type": "ThoughtEvent", "content": "I should look."},
                {"source": "clerk", "type": "ToolCallSummaryMessage", "content": "ten o'clock"},
                {"source": "clerk", "type": "TextMessage", "content": ANSWERED},
            ),
        ),
        (
            "a.jsonl",
            lines(
                {
                    "messages": [
                        {"role": "assistant", "created_at": 1700000002, "content": [{"text": {"value": ANSWERED}}]},
                        {"role": "user", "created_at": 1700000001, "content": [{"text": {"value": ASKED}}]},
                    ]
                }
            ),
        ),
    ],
)
def test_only_the_agents_turn_is_a_reply(write, name, content):
    assert read_all(write(name, content)).pairs == PAIR


@pytest.mark.parametrize(
    ("table", "speaker"),
    [
        (f"zone,text\nuser,{ASKED}\nMaya,{ANSWERED}\n", "zone"),
        (f"speaker,text\nUSER,{ASKED}\nSYSTEM,{ANSWERED}\n", "speaker"),
        (f"role,name,text\nassistant,user_proxy,{ASKED}\nuser,assistant,{ANSWERED}\n", "name"),
    ],
)
def test_doubt_about_who_spoke_is_refused_until_a_flag_settles_it(write, table, speaker):
    path = write("a.csv", table)

    with pytest.raises(InputError, match="--map speaker="):
        read_all(path)

    assert read_all(path, mapping={"speaker": speaker}).pairs == PAIR
    assert read_all(path, mapping={"speaker": ""}).contents == [ASKED, ANSWERED]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"type,content\ntext,{ANSWERED}\ntool_result,ten\n", "not all of them are agents"),
        ("a.csv", f"role,text,time\nbot,{ANSWERED},2026-01-02\nuser,{ASKED},2026-01-01\n", "newest turn first"),
        ("a.jsonl", lines({"role": "user", "home": "Elm Road"}, {"role": "admin", "home": "Pier 4"}), "no field has"),
        ("a.md", f"## Message 1 - User\n{ASKED}\n## Message 2 - Agent\n{ANSWERED}", "seems to be a transcript"),
        ("a.csv", f"type,text\nthinking,I should look.\ntext,{ANSWERED}\n", "not all of them are agents"),
        ("a.txt", f"User: {ASKED}\nMaya: {ANSWERED}\n", "seems to be a transcript"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_all(write(name, content))


@pytest.mark.parametrize(
    ("name", "content", "messages"),
    [
        ("a.csv", f"source,prompt,text\nhuman,{ASKED},No idea.\nai,{ASKED},{ANSWERED}\n", 2),
        ("a.csv", f"account,reply\nuser,No idea.\nadmin,{ANSWERED}\n", 2),
        ("a.csv", f'prompt,text\nWrite a dialogue.,"User: {ASKED}\nAgent: {ANSWERED}"\n', 1),
        ("a.txt", f"Here is an example:\n\nUser: {ASKED}\nAssistant: {ANSWERED}\n", 1),
    ],
)
def test_replies_that_only_resemble_turns_stay_whole(write, name, content, messages):
    outcome = read_all(write(name, content))

    assert (len(outcome.messages), outcome.notices) == (messages, "")
    assert content.strip('"\n').endswith(outcome.contents[-1])


def test_turns_of_several_conversations_in_one_list_are_kept_apart(write):
    turns = [{"source": "user", "text": "And the bus?", "chat_id": 2}, TURNS[1] | {"chat_id": 1}]

    outcome = read_all(write("a.json", json.dumps({"log": [TURNS[0] | {"chat_id": 1}, *turns]})))

    assert outcome.pairs == PAIR


def test_a_trajectory_in_which_only_the_agent_speaks_keeps_its_name_and_tools(write):
    call = {"tool_calls": [{"function_name": "timetable"}], "observation": {"results": [{"content": "10:00"}]}}
    steps = [{"step_id": 1, "source": "agent", **call}, {"step_id": 2, "source": "agent", "message": ANSWERED}]

    message = read_all(write("a.json", json.dumps({"agent": {"name": "purser"}, "steps": steps}))).only

    assert (message.agent, message.evidence) == ("purser", "call: timetable\nresult: 10:00")


def test_an_empty_reply_is_a_gap_and_no_other_column_stands_in_for_it(write):
    outcome = read_all(write("a.csv", f"role,content,topic\nuser,{ASKED},ferry times\nassistant,,late ferries\n"))

    assert (outcome.messages, len(outcome.gaps)) == ([], 1)


def test_a_call_written_as_json_is_no_reply_but_an_answer_in_json_is(write):
    call = json.dumps({"type": "function", "function": {"name": "timetable", "arguments": "{}"}})
    answer = json.dumps({"name": "Ferry", "input": "ten"})

    outcome = read_all(write("a.jsonl", lines({"response": call}, {"response": answer})))

    assert outcome.contents == [answer]
    assert "1 turn only calls tools" in outcome.notices


def test_the_examples_in_a_logged_request_are_context(write):
    examples = [{"role": "user", "content": "And the bus?"}, {"role": "assistant", "content": "At nine."}]
    response = {"choices": [{"message": {"role": "assistant", "content": ANSWERED}}]}

    outcome = read_all({"messages": [*examples, {"role": "user", "content": ASKED}], "response": response})

    assert outcome.pairs == PAIR
    assert outcome.only.context.before.before.text == "At nine."


def test_advice_shows_its_text_and_never_picks_one_item_of_several(write):
    with pytest.raises(InputError, match=f'content=said, which gives "{ANSWERED}"'):
        read_all(write("a.jsonl", lines({"said": ANSWERED})))
    with pytest.raises(InputError, match="None of them seems"):
        read_all(write("b.jsonl", lines({"steps": [{"note": ASKED}, {"note": ANSWERED}]})))


@pytest.mark.parametrize(
    "text",
    [
        f"2026-03-05 09:30:00,123 - INFO - User: {ASKED}\n2026-03-05 09:30:02,456 - INFO - Bot: {ANSWERED}\n",
        f"👤 User: {ASKED}\n🤖 Bot: {ANSWERED}\n----------\n",
        f"\x1b[1mYou:\x1b[0m {ASKED}\n\x1b[32mBot: {ANSWERED}\x1b[0m\n",
        f"You: {ASKED}\nBot: {ANSWERED}\n=== Next chat at 09:45 ===\n",
    ],
)
def test_what_a_logger_writes_around_a_turn_is_no_part_of_it(write, text):
    assert read_all(write("chat.txt", text)).pairs == PAIR


@pytest.mark.parametrize(
    "text", [f"[09:30] Ann: {ASKED}\n[09:31] Purser: {ANSWERED}\n" * 3, f"[09:30] User: {ASKED} | Bot: {ANSWERED}\n"]
)
def test_a_transcript_whose_replies_have_no_known_label_is_refused(write, text):
    with pytest.raises(InputError, match="seems to be a transcript"):
        read_all(write("chat.txt", text))


def test_a_row_of_an_unknown_speaker_lends_no_reply_a_wrong_prompt():
    said = [("user", ASKED), ("assistant", ANSWERED)] * 2 + [("guest", "And back?"), ("assistant", "At six.")]

    outcome = read_all(*({"role": role, "content": text} for role, text in said))

    assert (outcome.pairs, len(outcome.rejected)) == ([*PAIR, *PAIR, (None, "At six.")], 1)


def test_the_start_of_a_tools_execution_is_its_call():
    events = [
        ("user.message", {"content": ASKED}),
        ("tool.execution_start", {"toolName": "timetable", "arguments": "ferry"}),
        ("tool.execution_complete", {"result": {"content": "10:00"}}),
        ("assistant.message", {"content": ANSWERED}),
    ]

    outcome = read_all(*({"type": kind, "data": data} for kind, data in events))

    assert outcome.only.evidence == "call: timetable ferry\nresult: 10:00"


def test_a_call_or_a_result_that_is_a_turns_whole_content_is_neither_reply_nor_prompt():
    said = [
        ("user", ASKED),
        ("assistant", {"type": "tool_use", "name": "note", "input": {"content": "ferry times"}}),
        ("user", {"type": "tool_result", "content": "Leaves at 10:00"}),
        ("assistant", {"type": "text", "text": ANSWERED}),
    ]

    outcome = read_all(*({"role": role, "content": content} for role, content in said))

    assert outcome.pairs == PAIR
    assert outcome.only.evidence == 'call: note {"content": "ferry times"}\nresult: Leaves at 10:00'


@pytest.mark.parametrize(
    ("between", "conversations"),
    [("--- Conversation 2 ---", 2), ("[09:45] New session started\nModel: m1", 2), ("Next session at 10", 1)],
)
def test_each_session_of_a_text_log_has_its_own_history(write, between, conversations):
    log = write("chat.txt", f"User: {ASKED}\nBot: {ANSWERED}\n\n{between}\nUser: And back?\nBot: At six.")

    first, second = read_all(log).messages

    assert len({first.conversation, second.conversation}) == conversations
    assert (first.content == ANSWERED) == (second.context.before.depth == 1) == (conversations == 2)


@pytest.mark.parametrize(
    "part",
    [
        {"type": "tool-timetable", "toolCallId": "1", "state": "output-available", "input": "ferry", "output": "10:00"},
        {"type": "tool-invocation", "toolInvocation": {"toolName": "timetable", "args": "ferry", "result": "10:00"}},
    ],
)
def test_a_part_that_holds_a_call_and_its_result_is_evidence_and_moves_no_id(part):
    def said(*parts):
        reply = {"role": "assistant", "parts": [*parts, {"type": "text", "text": ANSWERED}]}
        return [{"role": "user", "parts": [{"type": "text", "text": ASKED}]}, reply]

    whole, in_rows = read_all({"messages": said(part)}).only, read_all(*said(part)).only

    assert whole.evidence == in_rows.evidence == "call: timetable ferry\nresult: 10:00"
    assert whole.id == read_all({"messages": said()}).only.id


def test_the_streamed_pieces_of_a_reply_are_passed_over_however_many():
    events = [
        ("session.info", {"message": "This folder is trusted."}),
        ("user.message", {"content": ASKED}),
        *[("assistant.message_delta", {"deltaContent": "It le"})] * 120,
        ("assistant.message", {"content": ANSWERED}),
    ]

    outcome = read_all(*({"type": kind, "data": data} for kind, data in events))

    assert (outcome.pairs, outcome.rejected) == (PAIR, [])
