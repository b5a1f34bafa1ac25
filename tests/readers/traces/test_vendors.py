"""The same exchange by each convention, and in each container."""

import base64
import csv
import io
import json

import pytest

from tests.readers.outcome import lines, read_all
from tests.readers.traces.spans import otlp, request, span

SENT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi?"}]
REPLY = {"role": "assistant", "content": "Hello."}
TIME = "2026-01-01T00:00:00Z"


def flat(prefix, messages, infix=""):
    return {f"{prefix}.{at}.{infix}{key}": value for at, each in enumerate(messages) for key, value in each.items()}


OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "session.id": "s1",
    **flat("llm.input_messages", SENT, "message."),
    **flat("llm.output_messages", [REPLY], "message."),
}
MLFLOW = {
    "mlflow.spanType": '"CHAT_MODEL"',
    "mlflow.spanInputs": json.dumps({"messages": SENT}),
    "mlflow.spanOutputs": json.dumps({"choices": [{"message": REPLY}]}),
}
CONVENTIONS = {
    "openinference": OPENINFERENCE,
    "openllmetry": {
        "llm.request.type": "chat",
        "traceloop.association.properties.session_id": "s1",
        **flat("gen_ai.prompt", SENT),
        **flat("gen_ai.completion", [REPLY]),
    },
    "vercel": {
        "ai.operationId": "ai.streamText.doStream",
        "ai.telemetry.metadata.sessionId": "s1",
        "ai.prompt.messages": SENT,
        "ai.response.text": "Hello.",
    },
    "google adk": {
        "gcp.vertex.agent.session_id": "s1",
        "gcp.vertex.agent.llm_request": {
            "config": {"system_instruction": "Be brief."},
            "contents": [{"role": "user", "parts": [{"text": "Hi?"}]}],
        },
        "gcp.vertex.agent.llm_response": {
            "content": {"parts": [{"text": "Hmm.", "thought": True}, {"text": "Hello."}]}
        },
    },
    "langfuse": {
        "langfuse.observation.type": "generation",
        "session.id": "s1",
        "langfuse.observation.input": SENT,
        "langfuse.observation.output": json.dumps(json.dumps(REPLY)),
    },
    "mlflow": {**MLFLOW, "session.id": "s1"},
}


def logged():
    def record(at, name, **body):
        values = [{"key": key, "value": {"stringValue": value}} for key, value in body.items()]
        ids = {"traceId": f"{1:032x}", "spanId": f"{1:016x}", "timeUnixNano": str(1_767_225_600 * 10**9 + at)}
        logs = [{**ids, "eventName": name, "body": {"kvlistValue": {"values": values}}}]
        return {"resourceLogs": [{"scopeLogs": [{"logRecords": logs}]}]}

    asked = record(2, "gen_ai.user.message", content="Hi?")
    choice = record(3, "gen_ai.choice", message=json.dumps(REPLY))
    call = request(span(1, 1, {"gen_ai.operation.name": "chat", "gen_ai.conversation.id": "s1"}))
    return lines(choice, asked, call, choice, record(1, "gen_ai.system.message", content="Be brief."))


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def langchain(kind, content):
    return {"lc": 1, "type": "constructor", "id": ["langchain", f"{kind}Message"], "kwargs": {"content": content}}


IDS = {"trace_id": f"{1:032x}", "span_id": f"{1:016x}"}
OBSERVATION = {"id": IDS["span_id"], "traceId": IDS["trace_id"], "type": "GENERATION", "startTime": TIME}
OBSERVATION |= {"input": json.dumps(SENT), "output": json.dumps(REPLY)}
RUN = {"id": IDS["span_id"], "trace_id": IDS["trace_id"]}
FILES = {
    **{name: ("otlp", otlp(span(1, 1, each, name="call_llm"))) for name, each in CONVENTIONS.items()},
    "log records": ("otlp", logged()),
    "tempo": (
        "otlp",
        json.dumps({"batches": [{"instrumentationLibrarySpans": [{"spans": [span(1, 1, OPENINFERENCE)]}]}]}, indent=1),
    ),
    "span list": ("spans", json.dumps([{**IDS, "start_time": TIME, "attributes": OPENINFERENCE}])),
    "phoenix page": (
        "phoenix",
        json.dumps({"data": [{"context": IDS, "span_kind": "LLM", "start_time": TIME, "attributes": OPENINFERENCE}]}),
    ),
    "phoenix frame": (
        "phoenix",
        table(
            {
                **{f"context.{key}": value for key, value in IDS.items()},
                "span_kind": "LLM",
                "attributes.session.id": "s1",
                "attributes.llm.input_messages": [{f"message.{k}": v for k, v in each.items()} for each in SENT],
                "attributes.llm.output_messages": [{f"message.{k}": v for k, v in REPLY.items()}],
            }
        ),
    ),
    "langfuse download": (
        "langfuse",
        json.dumps(
            {
                "trace": {"id": IDS["trace_id"], "sessionId": "s1", "observations": [OBSERVATION]},
                "observations": [OBSERVATION],
            }
        ),
    ),
    "langfuse table": ("langfuse", table(OBSERVATION | {"sessionId": "s1"})),
    "langsmith": (
        "langsmith",
        lines(
            {**RUN, "operation": "patch", "outputs": {"generations": [[{"message": langchain("AI", "Hello.")}]]}},
            {
                **RUN,
                "run_type": "llm",
                "inputs": {"messages": [[langchain("System", "Be brief."), langchain("Human", "Hi?")]]},
                "extra": {"metadata": {"thread_id": "s1"}},
            },
        ),
    ),
    "mlflow trace": (
        "mlflow",
        json.dumps(
            {
                "info": {"trace_id": "tr-1", "trace_metadata": {"mlflow.trace.session": "s1"}},
                "data": {
                    "spans": [
                        {key: base64.b64encode(bytes.fromhex(value)).decode() for key, value in IDS.items()}
                        | {"attributes": MLFLOW}
                    ]
                },
            }
        ),
    ),
    "agents sdk": (
        "agents-sdk",
        lines(
            {
                "data": [
                    {
                        "object": "trace.span",
                        **RUN,
                        "span_data": {"type": "generation", "input": SENT, "output": [REPLY]},
                    }
                ]
            },
            {"data": [{"object": "trace", "id": IDS["trace_id"], "workflow_name": "Desk", "group_id": "s1"}]},
        ),
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_one_span_is_the_same_message_however_it_was_recorded_and_exported(write, kind):
    format, content = FILES[kind]

    outcome = read_all(write("input.csv" if kind in ("phoenix frame", "langfuse table") else "input", content))

    message = outcome.only
    assert (message.prompt, message.content, message.context.system) == ("Hi?", "Hello.", "Be brief.")
    assert (message.conversation, outcome.files[0].format, outcome.rejected) == ("s1", format, [])
    assert message.id == read_all(write("plain", FILES["openinference"][1])).only.id


def test_flattened_messages_are_in_numerical_order(write):
    sent = [{"role": "user", "content": f"Part {at}."} for at in range(12)]
    attributes = OPENINFERENCE | flat("llm.input_messages", sent, "message.")

    assert read_all(write("a.jsonl", otlp(span(1, 1, dict(sorted(attributes.items())))))).only.prompt == "Part 11."


def test_a_structured_answer_is_a_reply_and_an_unknown_envelope_is_not():
    answer, envelope = {"intent": "refund"}, {"usage": {"tokens": 3}, "data": {"reply": "Hello."}}

    assert read_all(OBSERVATION | {"output": answer}).contents == ['{"intent": "refund"}']
    assert '"data.reply"' in read_all(OBSERVATION | {"output": envelope}).rejected[0].cause


def test_a_table_that_only_names_its_traces_is_still_a_table():
    assert read_all({**IDS, "start_time": TIME, "type": "SPAN", "response": "Hello."}).files[0].format == "rows"


def test_a_call_that_langchain_lists_twice_is_one_call():
    blocks = [{"type": "tool_use", "name": "ask", "input": {"port": "Dover"}}]
    output = {"type": "ai", "content": blocks, "tool_calls": [{"name": "ask", "args": {"port": "Dover"}}]}

    assert read_all(OBSERVATION | {"output": output}, actions=True).contents == ['ask {"port": "Dover"}']
