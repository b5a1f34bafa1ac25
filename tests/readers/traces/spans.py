"""Writes spans by the GenAI conventions, and OTLP export requests that hold them."""

import json

from tests.readers.outcome import lines

START = 1_767_225_600 * 10**9


def said(role, text=None, *parts):
    return {"role": role, "parts": [*([{"type": "text", "content": text}] if text else []), *parts]}


def call_part(name, **arguments):
    return {"type": "tool_call", "name": name, "arguments": arguments}


def result(text):
    return said("tool", None, {"type": "tool_call_response", "response": text})


def span(trace, number, attributes, parent=None, start=None, end=None, name="step"):
    """It starts at second `100 * trace + number`, and lasts half a second, unless told otherwise."""
    start = number if start is None else start
    seconds = [100 * trace + each for each in (start, start + 0.5 if end is None else end)]
    return {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": name,
        "startTimeUnixNano": str(START + int(seconds[0] * 1000) * 10**6),
        "endTimeUnixNano": str(START + int(seconds[1] * 1000) * 10**6),
        "attributes": [
            {"key": key, "value": {"stringValue": value if isinstance(value, str) else json.dumps(value)}}
            for key, value in attributes.items()
        ],
    }


def chat(trace, number, sent, output, more=None, **place):
    recorded = {"gen_ai.input.messages": sent, "gen_ai.output.messages": [output]}
    return span(trace, number, {"gen_ai.operation.name": "chat", **recorded, **(more or {})}, **place)


def agent(trace, number, name, more=None, **place):
    return span(
        trace, number, {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name, **(more or {})}, **place
    )


def tool(trace, number, name, output, **place):
    about = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.result": output}
    return span(trace, number, about, **place)


def request(*spans):
    resource = {"attributes": [{"key": "service.version", "value": {"stringValue": "1.10"}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def otlp(*spans):
    return lines(*map(request, spans))


def ferry(first_trace=1, session=None, timetable="Ten o'clock"):
    """Two turns in two traces: a reply that calls a tool, a reply from its result, and a last reply."""
    one, two = first_trace, first_trace + 1
    named = {"gen_ai.conversation.id": session} if session else {}
    history = [
        said("system", "Be brief."),
        said("user", "When is the ferry?"),
        said("assistant", "Let me look.", call_part("timetable", port="Dover")),
        result(timetable),
        said("assistant", "At ten."),
        said("user", "Can I bring a bicycle?"),
        said("assistant", "Yes."),
    ]
    return [
        chat(one, 2, history[:2], history[2], parent=1),
        tool(one, 3, "timetable", timetable, parent=1),
        chat(
            one, 4, history[:4], history[4], {"gen_ai.response.model": "m1", "gen_ai.usage.input_tokens": 9}, parent=1
        ),
        agent(one, 1, "desk", named, end=5),
        chat(two, 2, history[:6], history[6], parent=1),
        agent(two, 1, "desk", named, end=3),
    ]
