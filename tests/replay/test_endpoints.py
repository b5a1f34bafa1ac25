"""An agent behind a chat endpoint, and the messages that any agent is given."""

import json
import secrets
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.replay import verdicts
from tests.fake_claude.responses import Response, of_json
from tests.fake_claude.server import Server
from tests.questions import POLICY, chat, everything_stored, only, write_lines
from traitgraph.context import ContextTurn, in_order
from traitgraph.replay.chat import as_chat, as_tools, turn_in

SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}
TRACK = {"type": "function", "function": {"name": "track", "parameters": SCHEMA}}


def check_messages(messages):
    """The rules of OpenAI's chat API: each call is answered at once, and nothing else is."""
    awaited = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] == awaited.pop(0)
            continue
        assert (awaited, message["role"] in ("system", "user", "assistant")) == ([], True)
        assert message["content"] or message["tool_calls"]
        awaited = [call["id"] for call in message.get("tool_calls", ())]
        assert all(
            isinstance(json.loads(call["function"]["arguments"]), dict) for call in message.get("tool_calls", ())
        )
    assert awaited == []


@pytest.fixture
def endpoint():
    def respond(call):
        body = json.loads(call.body)
        server.seen.append((call.target, call.headers.get("authorization"), body))
        if server.failures:
            return server.failures.pop()
        check_messages(body["messages"])
        said = "Order #W0000001." if "number" in body["messages"][0]["content"] else "Soon."
        return of_json({"choices": [{"message": {"role": "assistant", "content": said}}]})

    server = Server(respond)
    server.seen, server.failures, server.url = [], [], f"http://127.0.0.1:{server.server_address[1]}/v1"
    yield server
    server.stop()


def test_a_prompt_edit_is_tried_with_no_code(project, rubric, cli, endpoint, graph, openai, monkeypatch):
    rubric.write(only(r"gives_number: {check: {regex: '#W\d{7}'}}"))
    offered = {"tools": [{"name": "track", "input_schema": SCHEMA}]}
    project.ingest(write_lines("chats.jsonl", [chat(number, 1) | offered for number in range(7)]))
    Path("new.txt").write_bytes("\ufeffGive the order's number.\r\n".encode())
    monkeypatch.setenv("TRAITGRAPH_TARGET_KEY", key := secrets.token_hex(12))
    endpoint.failures = [Response(b"{}", 429, headers={"retry-after": "0"})]

    url = f"{endpoint.url}#shop-bot"
    found = cli(
        "replay", "--target", url, "--control", url, "--system", "new.txt", "--as", "v2", "--repeat", "1", "--json"
    )

    assert found.json["traits"]["gives_number"]["verdict"] == "better"
    assert {each[:2] for each in endpoint.seen} == {("/v1/chat/completions", f"Bearer {key}")}
    assert {body["messages"][0]["content"] for *_, body in endpoint.seen} == {POLICY, "Give the order's number."}
    assert all((body["model"], body["tools"]) == ("shop-bot", [TRACK]) for *_, body in endpoint.seen)
    assert len(endpoint.seen) == 15

    endpoint.failures = [
        Response(f"bad key {key}".encode(), 401),
        Response(b"<html>"),
        Response(b"", 307, headers={"location": "/v2"}),
    ]
    failed = cli("replay", "--target", url, "--as", "v3", "--repeat", "1", code=3)
    assert all(cause in " ".join(failed.stdout.split()) for cause in ("status 401: bad key", "not JSON", "status 307"))
    assert key not in failed.output + everything_stored(graph)


def test_an_endpoint_is_refused_without_the_tools_and_gets_no_judges_key(project, rubric, cli, endpoint, openai):
    rubric.write(only("is_json: {check: json}"))
    project.ingest(write_lines("chats.jsonl", [chat(1, 1)]))
    words = ("replay", "--target", endpoint.url, "--as", "v2", "--repeat", "1")
    assert ("--tools FILE" in cli(*words, code=2).output, endpoint.seen) == (True, [])
    Path("tools.json").write_text(json.dumps([TRACK]))
    cli(*words, "--tools", "tools.json")
    assert [(key, body["tools"]) for _, key, body in endpoint.seen] == [(None, [TRACK])]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["user", "assistant", "tool_call", "tool_result"]),
            st.sampled_from(["", " {}", " [1]", " x"]),
        )
    )
)
def test_any_stored_turns_make_a_valid_request_that_loses_no_text(kinds):
    latest = None
    for number, (kind, arguments) in enumerate(kinds):
        latest = ContextTurn(kind, f"text{number}x{arguments}", latest)
    messages = as_chat("Be brief.", in_order(latest))
    check_messages(messages)
    assert all(json.dumps(messages).count(f"text{number}x") == 1 for number in range(len(kinds)))


@pytest.mark.parametrize(
    "written",
    [
        TRACK,
        {"type": "function", "name": "track", "parameters": SCHEMA},
        {"functionDeclarations": [{"name": "track", "parameters": SCHEMA}]},
        {"toolSpec": {"name": "track", "inputSchema": {"json": SCHEMA}}},
    ],
)
def test_each_providers_tools_are_sent_in_one_form(written):
    assert as_tools([written, {"type": "web_search_20250305", "name": "web_search"}]) == [TRACK]


@pytest.mark.parametrize(
    "answer",
    [
        {
            "content": "<think>Hm.</think>One moment.",
            "tool_calls": [{"function": {"name": "track", "arguments": '{"order": 1}'}}],
        },
        {
            "role": "assistant",
            "content": [
                {"type": "text", "text": "One moment."},
                {"type": "tool_use", "name": "track", "input": {"order": 1}},
            ],
        },
        {"type": "ai", "content": "One moment.", "tool_calls": [{"name": "track", "args": {"order": 1}}]},
    ],
)
def test_each_providers_answer_is_one_turn(answer):
    assert turn_in(answer) == ("One moment.", ['track {"order": 1}'], None)


@pytest.mark.parametrize(
    "answer", [None, 7, ["Hello."], {"answer": "Hello."}, {"role": "user", "content": "Hello."}, {"choices": []}]
)
def test_what_is_no_turn_is_a_gap(answer):
    assert (turn_in(answer).content, bool(turn_in(answer).cause)) == (None, True)


def test_a_placebo_is_seldom_better_and_a_fix_mostly_is():
    placebo, fix = ([verdict for verdict, _ in verdicts(cured, 20)].count("better") for cured in (0, 15))
    assert placebo <= 2 < 15 <= fix
