import json
import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers.outcome import lines, read_all
from tests.readers.test_properties import assert_storable_or_refused, json_values, places, quick
from tests.readers.traces.spans import agent, call_part, chat, ferry, otlp, request, said, span, tool
from traitgraph.context import in_order
from traitgraph.errors import InputError
from traitgraph.readers import ReadOptions, read
from traitgraph.readers.detect import detection
from traitgraph.readers.values import limits

HI, HELLO = [said("user", "Hi?")], said("assistant", "Hello.")


@pytest.fixture
def read_spans(write):
    return lambda *spans, **options: read_all(write("traces.jsonl", otlp(*spans)), **options)


def test_each_reply_comes_once_with_all_that_is_known_of_it(read_spans):
    first, second, third = read_spans(*ferry(session="s1")).messages

    assert (second.content, second.prompt, second.agent) == ("At ten.", "When is the ferry?", "desk")
    assert second.evidence == 'call: timetable {"port": "Dover"}\nresult: Ten o\'clock'
    assert (second.conversation, second.follows, third.follows) == ("s1", first.id, second.id)
    assert second.created_at == datetime(2026, 1, 1, 0, 1, 44, tzinfo=UTC)
    assert second.meta == {
        "trace_id": f"{1:032x}",
        "span_id": f"{4:016x}",
        "model": "m1",
        "version": "1.10",
        "latency_ms": 500,
        "input_tokens": 9,
    }
    assert third.context.system == "Be brief."
    assert third.context.before.before.before is second.context.before


def test_ids_never_change_since_that_would_bill_every_user_again(read_spans):
    assert read_spans(*ferry()).ids[0] == "61fdb578479c4d60aa6020c8bd66522f"


def test_without_a_session_the_history_links_traces_and_keeps_people_apart(read_spans):
    mine, theirs = ferry(1, timetable="Mine"), ferry(3, timetable="Theirs")
    mine[4:] = ferry(5, timetable="Mine")[4:]

    messages = read_spans(*mine, *theirs).messages

    assert [int(message.conversation, 16) for message in messages] == [1, 1, 1, 3, 3, 3]
    assert [in_order(messages[last].context.before)[3].text for last in (2, 5)] == ["Mine", "Theirs"]


def test_history_from_calls_that_are_not_in_the_file_is_context_but_no_message(read_spans):
    message = read_spans(*ferry()[4:]).only

    assert [turn.text for turn in in_order(message.context.before)][-2:] == ["At ten.", "Can I bring a bicycle?"]


def test_a_trace_that_has_grown_or_comes_twice_adds_only_what_is_new(read_spans):
    spans, whole = ferry(), read_spans(*ferry())

    assert all(set(read_spans(*spans[:count]).ids) <= set(whole.ids) for count in range(1, len(spans)))
    assert read_spans(*spans, *spans).messages == whole.messages


@settings(quick, max_examples=40)
@given(data=st.data())
def test_shuffling_spans_and_splitting_them_over_lines_and_files_changes_nothing(write, data):
    spans = [*ferry(1), *ferry(3, session="s1"), *ferry(5, timetable="Noon")]
    expected = read_all(write("whole.jsonl", otlp(*spans)), actions=True).messages
    shuffled = data.draw(st.permutations(spans + data.draw(st.lists(st.sampled_from(spans), max_size=3))))
    files = [[[], []], [[], []], [[], []]]
    for each in shuffled:
        files[data.draw(st.integers(0, 2))][data.draw(st.integers(0, 1))].append(each)

    paths = [write(f"{at}.jsonl", lines(*(request(*line) for line in file))) for at, file in enumerate(files)]
    outcome = read_all(*paths, actions=True)

    assert [replace(m, source=None) for m in outcome.messages] == [replace(m, source=None) for m in expected]
    assert sum(file.messages for file in outcome.files) == len(expected) == 9


@pytest.mark.parametrize("parent", [2, 1], ids=["nested", "side by side"])
def test_a_call_that_two_instrumentations_record_is_one_reply(read_spans, parent):
    inner = chat(1, 3, HI, HELLO, parent=parent, start=2.1, end=2.4)
    about = {"openinference.span.kind": "LLM", "input.value": "Hi?", "output.value": "Hello.", "llm.model_name": "m1"}

    message = read_spans(inner, span(1, 2, about, parent=1)).only

    assert (message.id, message.meta["model"]) == (read_spans(inner).only.id, "m1")


def test_equal_text_from_another_call_is_another_reply(read_spans):
    assert read_spans(chat(1, 1, HI, HELLO), chat(1, 2, HI, HELLO, start=1.2)).contents == ["Hello."] * 2


def test_each_of_several_choices_is_a_reply(read_spans):
    choices = {"gen_ai.output.messages": [HELLO, said("assistant", "Hey.")]}

    assert sorted(read_spans(chat(1, 1, HI, HELLO, choices)).pairs) == [("Hi?", "Hello."), ("Hi?", "Hey.")]


@pytest.mark.parametrize("parent", [3, None], ids=["beneath the tool", "only within its time"])
def test_what_a_subagent_says_to_its_tool_is_left_out_unless_asked_for(read_spans, parent):
    spans = [
        agent(1, 1, "desk", end=9),
        chat(1, 2, HI, said("assistant", None, call_part("ask")), parent=1),
        tool(1, 3, "ask", "Ten.", parent=1, end=7),
        agent(1, 4, "clerk", parent=parent, end=6),
        chat(1, 5, [said("user", "When?")], said("assistant", "Ten."), parent=4),
        chat(1, 8, [], HELLO, parent=1),
    ]

    plain, full = read_spans(*spans), read_spans(*spans, subagents=True)

    assert (plain.pairs, plain.only.evidence) == ([("Hi?", "Hello.")], "call: ask\nresult: Ten.")
    assert "--subagents" in plain.notices
    assert (full.messages[0].agent, full.messages[0].meta["subagent"], full.messages[1]) == ("clerk", True, plain.only)
    assert read_spans(*spans, actions=True).contents == ["ask", "Hello."]


def test_an_agents_own_output_counts_only_when_no_call_has_text(read_spans):
    outer = agent(1, 1, "desk", {"gen_ai.input.messages": HI, "gen_ai.output.messages": [HELLO]}, end=9)
    silent = span(1, 2, {"gen_ai.operation.name": "chat"}, parent=1)

    assert read_spans(outer, silent).pairs == [("Hi?", "Hello.")]
    assert read_spans(outer, chat(1, 2, HI, said("assistant", "Hey."), parent=1)).contents == ["Hey."]


@pytest.mark.parametrize(
    ("attributes", "advice"),
    [
        ({"gen_ai.operation.name": "chat"}, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"),
        ({"openinference.span.kind": "LLM", "output.value": "__REDACTED__"}, "OPENINFERENCE_HIDE_OUTPUTS"),
        ({"llm.request.type": "chat"}, "TRACELOOP_TRACE_CONTENT"),
        ({"http.method": "GET"}, "no span is a model call"),
    ],
)
def test_where_no_text_was_recorded_the_notice_says_how_to_turn_it_on(read_spans, attributes, advice):
    outcome = read_spans(span(1, 1, attributes))

    assert not outcome.messages
    assert advice in outcome.notices


def test_a_span_whose_output_was_cut_is_named_and_left_out(read_spans):
    cut = chat(1, 1, HI, HELLO, {"gen_ai.output.messages": json.dumps([HELLO])[:-9]})

    outcome = read_spans(cut, chat(2, 1, HI, HELLO))

    assert outcome.contents == ["Hello."]
    assert outcome.rejected[0].where.startswith(f'line 1, span "{1:016x}"')
    assert "not whole JSON" in outcome.rejected[0].cause


def test_a_reply_whose_request_was_cut_has_no_known_context(read_spans):
    outcome = read_spans(chat(1, 1, json.dumps(HI)[:-9], HELLO))

    assert (outcome.pairs, outcome.only.context) == ([(None, "Hello.")], None)
    assert "cut short" in outcome.notices


def test_a_reply_over_the_limit_is_rejected_and_never_cut(read_spans, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_CHARACTERS", 500)

    outcome = read_spans(chat(1, 1, HI, said("assistant", "x" * 501)), chat(2, 1, [said("user", "x" * 501)], HELLO))

    assert outcome.contents == ["Hello."]
    assert "over the limit" in outcome.rejected[0].cause


def test_loops_and_long_chains_of_parents_do_not_hang(read_spans, write):
    loop = [chat(1, 1, HI, HELLO, parent=2), agent(1, 2, "desk", parent=1), chat(2, 1, HI, HELLO, parent=1)]
    chain = [agent(3, 1, "deep"), *(span(3, at, {}, parent=at - 1) for at in range(2, 3000))]

    assert read_spans(*loop).contents == ["Hello."] * 2
    assert read_all(request(*chain, chat(3, 3000, HI, HELLO, parent=2999))).only.agent == "deep"


def test_a_bad_span_or_line_is_named_and_the_rest_is_read(write):
    nameless = chat(1, 1, HI, HELLO) | {"spanId": ""}
    content = lines(request(nameless, chat(2, 1, HI, HELLO)), {"resourceMetrics": []}, {"other": 1})

    outcome = read_all(write("a.jsonl", content + '{"resourceSpans": ['))

    assert outcome.contents == ["Hello."]
    assert [rejected.where for rejected in outcome.rejected] == ["line 1", "line 3", "line 4"]


def test_a_named_trace_format_that_does_not_fit_lists_the_keys(write):
    with pytest.raises(InputError, match=r'not in the otlp format.*"content"'):
        read_all(write("a.jsonl", lines({"content": "A"})), format="otlp")


@settings(quick, max_examples=80)
@given(data=st.data())
def test_a_value_of_the_wrong_type_anywhere_never_ends_in_a_traceback(write, data):
    document = request(*ferry()[:4])
    spots = list(places(document))
    parent, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    parent[key] = data.draw(json_values | json_values.map(json.dumps))

    assert_storable_or_refused(write("input.json", json.dumps(document)))


def test_memory_does_not_grow_with_the_number_of_traces(write, monkeypatch):
    monkeypatch.setattr(detection, "_HEAD", 100_000)

    def peak(traces):
        children = [chat(at, 2, HI, said("assistant", "word " * 2000), parent=1) for at in range(1, traces)]
        path = write("a.jsonl", otlp(*children, *(agent(at, 1, "desk") for at in range(1, traces))))
        tracemalloc.start()
        assert sum(getattr(item, "agent", None) == "desk" for item in read([path], ReadOptions())) == traces - 1
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(600) < 1.3 * peak(150)


def test_the_applications_own_attributes_are_meta_within_a_limit(read_spans):
    own = {"user.id": "u7", "deployment.environment.name": "staging", "tag.tags": ["beta", "eu"], "app.plan": "pro"}
    own |= {"metadata": {"task_id": "t3", "essay": "long " * 200}, "gen_ai.request.seed": "1", "http.url": "/"}
    reply = chat(1, 2, [said("user", "Hi")], said("assistant", "Hello"), {"app.plan": "free"}, parent=1)

    (message,) = read_spans(agent(1, 1, "desk", own, end=5), reply).messages
    usual = {"trace_id", "span_id", "version", "latency_ms"}
    assert ({name: value for name, value in message.meta.items() if name not in usual}, message.case) == (
        {"user_id": "u7", "environment": "staging", "tags": "beta, eu", "app_plan": "free", "task_id": "t3"},
        "t3",
    )

    many = read_spans(agent(1, 1, "desk", own | {f"a{number}": "x" for number in range(70)}, end=5), reply)
    assert (len(many.messages[0].meta), "user_id" in many.messages[0].meta) == (50 + len(usual), True)
