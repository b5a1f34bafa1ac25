"""What surrounds each message: its system prompt, the turns before and after it, and its reference."""

import json

import pytest

from tests.readers import samples
from tests.readers.outcome import lines, read_all
from tests.readers.samples import code_line
from traitgraph.context import Context, in_order
from traitgraph.errors import InputError
from traitgraph.readers.values import limits

CONVERSATIONS = ["messages", "sharegpt", "one row a turn", "claude-code", "chatgpt", "claude-ai"]
LONG = "Order 7 holds: " + "one teapot, " * 100 + "and a tray."


def calling(name, arguments, text=None):
    return {"role": "assistant", "content": text, "tool_calls": [{"function": {"name": name, "arguments": arguments}}]}


SUPPORT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Where is order 7?"},
    calling("get_order", LONG),
    {"role": "tool", "content": LONG},
    {"role": "assistant", "content": " <think>Shipped.</think>It has shipped. "},
    {"role": "developer", "content": "Offer no refunds."},
    {"role": "user", "content": "Cancel it."},
    calling("cancel", "7", "I will try."),
    {"role": "tool", "content": "Too late.", "error": True},
    calling("hand_over", "7"),
    {"role": "tool", "content": ""},
    {"role": "user", "content": "Bye."},
]


def turns(chain):
    return [(turn.kind, turn.text) for turn in in_order(chain)]


def test_ids_and_text_hashes_are_those_of_the_first_release():
    messages = read_all({"messages": SUPPORT}).messages

    assert [(message.id, message.text_hash, message.conversation) for message in messages] == [
        ("a8bf0c7eeb4f417fa139b8ec1c3d7038", "7b144362874dbc16", "a8bf0c7eeb4f417f"),
        ("a974202c8f5db018c86a37fb92543005", "97e112fb9d09469f", "a8bf0c7eeb4f417f"),
    ]


def test_a_message_has_the_system_prompts_and_whole_turns_before_it_and_the_last_has_those_after():
    first, last = read_all({"messages": SUPPORT}).messages

    assert (first.context.system, last.context.system) == ("Be brief.", "Be brief.\n\nOffer no refunds.")
    opening = [("user", "Where is order 7?"), ("tool_call", f"get_order {LONG}"), ("tool_result", LONG)]
    assert turns(first.context.before) == opening
    assert turns(last.context.before) == [*opening, ("assistant", first.content), ("user", "Cancel it.")]
    assert first.context.after is None
    assert turns(last.context.after) == [
        ("tool_call", "cancel 7"),
        ("tool_result", "error: Too late."),
        ("tool_call", "hand_over 7"),
        ("tool_result", ""),
        ("user", "Bye."),
    ]


@pytest.mark.parametrize("kind", CONVERSATIONS)
def test_the_messages_of_a_conversation_share_its_turns(write, kind):
    path = write("input", samples.written(kind, [("Hi?", "Hi."), ("Sure?", "Yes.")]))

    first, second = read_all(path).messages

    assert turns(second.context.before) == [("user", "Hi?"), ("assistant", "Hi."), ("user", "Sure?")]
    assert second.context.before.before.before is first.context.before
    assert {message.context for message in read_all(path, no_context=True).messages} == {None}


def test_a_very_long_conversation_needs_no_recursion():
    said = [*samples.chat([("Go on.", "Done.")]), *[{"role": "tool", "content": "ok"}] * 5000]

    assert read_all({"messages": said * 2}).messages[1].context.after.depth == 5000


def test_each_branch_of_a_fork_has_its_own_context(write):
    transcript = lines(
        code_line("user", "u1", None, "Hi?"),
        code_line("assistant", "a1", "u1", "Hi."),
        *(
            line
            for side in ("left", "right")
            for line in (
                code_line("user", f"u-{side}", "a1", f"Go {side}."),
                code_line("assistant", f"a-{side}", f"u-{side}", f"Went {side}."),
                code_line("user", f"end-{side}", f"a-{side}", f"Thanks, {side}."),
            )
        ),
    )

    trunk, left, right = read_all(write("a.jsonl", transcript)).messages

    assert turns(right.context.before) == [("user", "Hi?"), ("assistant", "Hi."), ("user", "Go right.")]
    assert [turns(each.context.after) for each in (trunk, left, right)] == [
        [],
        [("user", "Thanks, left.")],
        [("user", "Thanks, right.")],
    ]


def test_a_log_with_a_row_for_each_turn_knows_what_ends_each_conversation(write):
    rows = ["1,user,Hi?", "1,assistant,Hi.", "2,user,Bye?", "2,assistant,Bye.", "2,assistant,Go.", "1,user,Thanks."]

    messages = read_all(write("a.csv", "\n".join(["conversation_id,role,content", *rows]))).messages

    assert [(m.content, turns(m.context.after)) for m in messages] == [
        ("Hi.", [("user", "Thanks.")]),
        ("Bye.", []),
        ("Go.", []),
    ]


def test_a_tool_result_over_the_limit_is_cut_and_costs_no_reply(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_CHARACTERS", 1000)

    result = read_all({"messages": SUPPORT}).messages[0].context.before.text

    assert len(result) <= 1000
    assert "characters left out]" in result


def test_actions_are_messages_that_change_no_other():
    plain, full = read_all({"messages": SUPPORT}), read_all({"messages": SUPPORT}, actions=True)
    look_up, first, last, hand_over = full.messages

    assert (look_up.content, hand_over.content) == (f"get_order {LONG}", "hand_over 7")
    assert [(m.id, m.text_hash, m.context, m.conversation) for m in (first, last)] == [
        (m.id, m.text_hash, m.context, m.conversation) for m in plain.messages
    ]
    assert [message.follows for message in full.messages] == [None, *full.ids[:-1]]
    assert {message.conversation for message in full.messages} == {first.conversation}
    assert turns(hand_over.context.after) == [("tool_result", ""), ("user", "Bye.")]
    assert "2 turns only call tools, and get no score; --actions" in plain.notices
    assert not full.notices


def test_parallel_calls_are_one_action():
    calls = [{"type": "function_call", "name": name, "arguments": "{}"} for name in ("a", "b")]

    assert read_all({"messages": [{"role": "user", "content": "Go."}, *calls]}, actions=True).contents == ["a {}\nb {}"]


@pytest.mark.parametrize("kind", ["csv", "promptfoo"])
def test_a_plain_row_is_known_to_have_no_context(write, kind):
    assert read_all(write("input", samples.written(kind, [("Hi?", "Hi.")]))).only.context == Context()


EARLIER = samples.chat([("Hi?", "Hi.")])


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        (EARLIER, [("user", "Hi?"), ("assistant", "Hi."), ("user", "Sure?")]),
        (json.dumps(EARLIER), [("user", "Hi?"), ("assistant", "Hi."), ("user", "Sure?")]),
        ([["Hi?", "Hi."]], [("user", "Hi?"), ("assistant", "Hi."), ("user", "Sure?")]),
        ([{"from": "human", "value": "Sure?"}], [("user", "Sure?")]),
        ("Tutor: Add them.", [("user", "Tutor: Add them."), ("user", "Sure?")]),
        ("Tutor: Add them.\nStudent: Sure?", [("user", "Tutor: Add them.\nStudent: Sure?")]),
        ("", []),
    ],
)
def test_mapped_columns_give_context_stay_meta_and_change_no_id(history, expected):
    row = {"prompt": "Sure?", "reply": "Yes.", "past": history, "rules": "Be brief.", "gold": "No."}

    message = read_all(row, mapping={"history": "past", "system": "rules", "reference": "gold"}).only

    assert turns(message.context.before) == expected
    assert (message.context.system, message.context.reference) == ("Be brief.", "No.")
    assert (message.id, message.meta) == (read_all(row).only.id, read_all(row).only.meta)


@pytest.mark.parametrize("name", ["expected_output", "Ground Truth", "reference"])
def test_a_reference_with_a_usual_name_needs_no_flag(name):
    assert read_all({"reply": "35", name: 36}).only.context.reference == "36"
    assert read_all({"reply": "35", name: 36}, mapping={"reference": ""}).only.context.reference is None


def test_a_prompt_that_is_a_whole_chat_gives_history_and_system():
    context = read_all({"input": [SUPPORT[0], *EARLIER, {"role": "user", "content": "Sure?"}], "output": "Yes."})

    assert context.only.context.system == "Be brief."
    assert turns(context.only.context.before) == [("user", "Hi?"), ("assistant", "Hi."), ("user", "Sure?")]


def test_the_expected_answers_of_eval_logs_are_references(write):
    sample = {"id": 1, "target": ["4"], "messages": samples.chat([("2+2?", "Wait."), ("Well?", "4")])}
    results = samples.promptfoo([("2+2?", "4")])
    results["results"]["results"][0] |= {
        "vars": {"sum": 4},
        "testCase": {"assert": [{"type": "equals", "value": "{{sum}}"}]},
    }

    log = read_all(write("log.json", json.dumps({"samples": [sample], **samples.INSPECT_HEADER})))

    assert [message.context.reference for message in log.messages] == [None, "4"]
    assert read_all(write("results.json", json.dumps(results))).only.context.reference == "4"


def test_an_exported_row_has_no_known_context_but_for_a_reference():
    row = {"traitgraph_id": "a", "content": "35"}

    assert read_all(row).only.context is None
    assert read_all(row | {"meta_ground_truth": "36"}).only.context == Context(reference="36")


@pytest.mark.parametrize("record", [{"reply": "Hi."}, {"messages": EARLIER}])
def test_set_agent_acts_as_an_agent_column_would(record):
    named = read_all(record, set={"agent": "v2"}).only

    assert (named.id, named.agent) == (read_all(record | {"agent": "v2"}).only.id, "v2")
    assert named.id != read_all(record).only.id


def test_where_the_source_has_ids_set_agent_only_names_the_agent(write):
    path = write("input", samples.written("claude-code", [("Hi?", "Hi.")]))

    named = read_all(path, set={"agent": "v2"})

    assert (named.ids, named.only.agent) == (read_all(path).ids, "v2")
    assert "--set agent replaces" in named.notices


def test_set_replaces_the_files_own_values_and_says_so():
    values = {"agent": "v2", "meta.Run No": "7", "meta.version": "1.10"}

    outcome = read_all({"reply": "Hi.", "model": "m", "run_no": 1}, set=values)

    assert (outcome.only.agent, outcome.only.meta) == ("v2", {"model": "m", "run_no": 7, "version": "1.10"})
    assert '"model" is kept as meta' in outcome.notices
    assert "--set meta.run_no replaces" in outcome.notices


@pytest.mark.parametrize("values", [{"colour": "red"}, {"meta.": "red"}, {"agent": " "}])
def test_set_refuses_what_it_cannot_set(values):
    with pytest.raises(InputError, match="--set"):
        read_all({"reply": "Hi."}, set=values)
