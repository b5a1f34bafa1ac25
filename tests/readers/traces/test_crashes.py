import pytest

from tests.readers.outcome import read_all
from tests.readers.traces.spans import agent, call_part, chat, otlp, said, span, tool

ASKED, SESSION = [said("user", "When?")], {"gen_ai.conversation.id": "s1"}
LOOK, TEN = said("assistant", None, call_part("timetable")), said("assistant", "Ten.")
REMARK = said("assistant", "Let me look.", call_part("timetable"))


def failed(recorded, message="no such port"):
    return recorded | {"status": {"code": 2, "message": message}}


def desk(trace=1, more=SESSION):
    return agent(trace, 1, "desk", more, end=9)


def model(output, number=2, trace=1, sent=ASKED):
    return chat(trace, number, sent, output, parent=1)


def timetable(number=3, trace=1):
    return tool(trace, number, "timetable", "", parent=1) | {"name": "timetable"}


def crash(trace=1, output=LOOK):
    return [failed(desk(trace)), model(output, trace=trace), failed(timetable(trace=trace))]


ENDINGS = {
    "a tool raises": (crash(), 1),
    "after a remark": (crash(output=REMARK), 1),
    "after a call written as text": (crash(output=said("assistant", "Action: timetable")), 1),
    "only the agent fails": ([failed(desk()), model(LOOK), timetable()], 1),
    "only the root fails": ([failed(span(1, 1, {}, end=9)), model(LOOK), timetable()], 1),
    "only the last tool fails": ([desk(), model(LOOK), failed(timetable())], 1),
    "before any model call": ([failed(desk())], 1),
    "with no text recorded": ([failed(desk()), span(1, 2, {"gen_ai.operation.name": "chat"}, parent=1)], 1),
    "a model call fails too": ([failed(desk()), failed(model(said("assistant")))], 1),
    "twice": ([*crash(), *crash(2)], 2),
    "another prompt is answered": ([*crash(), desk(2), model(TEN, trace=2, sent=[said("user", "Who?")])], 1),
    "in a batch": ([*crash(), agent(1, 10, "desk", end=12), chat(1, 11, [said("user", "Who?")], TEN, parent=10)], 1),
    "a later run in the trace answers": ([*crash(), agent(1, 10, "b", end=12), chat(1, 11, ASKED, TEN, parent=10)], 0),
    "a later trace answers": ([*crash(), desk(2), model(TEN, trace=2)], 0),
    "the agent recovers": ([desk(), model(LOOK), failed(timetable()), model(TEN, 4)], 0),
    "the tool is run again": ([desk(), model(LOOK), failed(timetable()), timetable(4)], 0),
    "an error after the answer": ([failed(desk()), model(TEN)], 0),
    "a tool fails after the answer": ([desk(), model(TEN), failed(timetable())], 0),
    "the last tool succeeds": ([desk(), model(LOOK), timetable(), failed(span(1, 4, {}, parent=1))], 0),
    "a pause for a person": ([desk(), model(LOOK), failed(timetable(), "GraphInterrupt()")], 0),
    "a part with no text": ([span(1, 2, {"gen_ai.operation.name": "chat"}, parent=1), failed(timetable())], 0),
    "no agent's trace": ([failed(span(1, 1, {}))], 0),
}


@pytest.mark.parametrize(("recorded", "gaps"), ENDINGS.values(), ids=ENDINGS)
def test_a_run_that_ends_in_an_error_with_no_answer_is_a_gap(write, recorded, gaps):
    outcome = read_all(write("a.jsonl", otlp(*recorded)))

    assert ([gap.cause for gap in outcome.gaps], outcome.rejected) == (["error"] * gaps, [])


def test_a_crash_names_its_cause_and_keeps_its_id_as_the_trace_grows(write):
    (gap,) = read_all(write("a.jsonl", otlp(*crash()))).gaps
    (early,) = read_all(write("b.jsonl", otlp(desk(), *crash()[1:]))).gaps

    assert (gap.prompt, gap.agent, gap.conversation, gap.id) == ("When?", "desk", "s1", early.id)
    assert gap.meta["error"] == "timetable failed: no such port"


@pytest.mark.parametrize("history", [[], ASKED, [*ASKED, REMARK]])
def test_a_retry_that_is_read_later_has_the_key_of_the_gap(write, history):
    retry = [desk(2), model(TEN, trace=2, sent=[*history, *ASKED])]

    (gap,) = read_all(write("a.jsonl", otlp(*crash()))).gaps
    reply = read_all(write("b.jsonl", otlp(*retry))).only

    assert (reply.agent, reply.trial_key) == (gap.agent, gap.key)
