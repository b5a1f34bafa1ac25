"""Codex CLI and Gemini CLI sessions, what reaches Claude Code while it works, and batch results."""

import json

import pytest

from tests.readers import samples
from tests.readers.outcome import lines, read_all
from tests.readers.samples import code_line


def item(kind, **payload):
    return {"type": "response_item", "payload": {"type": kind, **payload}}


def spoken(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


CODEX = [
    {"type": "session_meta", "payload": {"id": "s1", "base_instructions": {"text": "Be exact."}}},
    spoken("user", "Fix it."),
    spoken("user", "<environment_context>bash</environment_context>"),
    {"type": "turn_context", "payload": {"model": "m1"}},
    item("reasoning", summary=[{"type": "summary_text", "text": "Hmm."}]),
    item("custom_tool_call", name="apply_patch", input="+1"),
    item("function_call", name="shell", arguments="make"),
    item("custom_tool_call_output", output="Patched"),
    item("function_call_output", output="Built"),
    {"type": "event_msg", "payload": {"type": "agent_message", "message": "Fixed."}},
    spoken("assistant", "Fixed."),
]


def test_a_codex_session_gives_each_reply_once(write):
    path = write("rollout.jsonl", lines(*CODEX))

    message = read_all(path).only

    assert (message.prompt, message.content, message.agent, message.conversation) == ("Fix it.", "Fixed.", "m1", "s1")
    assert message.evidence == "call: apply_patch +1\ncall: shell make\nresult: Patched\nresult: Built"
    assert message.context.system == "Be exact.\n\n<environment_context>bash</environment_context>"
    assert read_all(path, actions=True).contents == ["apply_patch +1\nshell make", "Fixed."]
    assert read_all(write("grown.jsonl", lines(*CODEX, *CODEX[1:]))).ids[0] == message.id


def test_a_gemini_session_is_the_same_as_one_object_and_as_lines(write):
    result = [{"functionResponse": {"response": {"error": "No such file"}}}]
    call = {"name": "read_file", "args": {"path": "a"}, "result": result, "status": "error"}
    about = {"sessionId": "s1", "projectHash": "p", "startTime": "2026-01-01T00:00:00Z"}
    said = [
        {"id": "1", "type": "user", "content": [{"text": "Read a."}]},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [call]},
        {"id": "3", "type": "info", "content": "Retrying."},
        {"id": "4", "type": "gemini", "content": "It is gone.", "model": "m1"},
    ]

    message = read_all(write("a.json", json.dumps(about | {"messages": said}))).only
    restated = read_all(write("a.jsonl", lines(about, *said[:3], said[3] | {"content": "It"}, said[3], {"$set": {}})))

    assert (message.prompt, message.content, message.agent) == ("Read a.", "It is gone.", "m1")
    assert message.evidence == 'call: read_file {"path": "a"}\nerror: No such file'
    assert (restated.only.id, restated.only.text_hash) == (message.id, message.text_hash)


NEWS = "<task-notification><status>failed</status><summary>exit code 2</summary></task-notification>"


def queued(prompt, mode):
    command = {"type": "queued_command", "commandMode": mode, "prompt": prompt}
    return {"type": "attachment", "uuid": "q", "parentUuid": "r", "attachment": command}


@pytest.mark.parametrize(
    ("line", "prompt", "evidence"),
    [
        (queued("No, wait.", "prompt"), "Clean up.\n\nNo, wait.", ""),
        (queued("ls", "bash"), "Clean up.", ""),
        (queued(NEWS, "task-notification"), "Clean up.", "\nerror: background task failed: exit code 2"),
        (code_line("user", "q", "r", NEWS), "Clean up.", "\nerror: background task failed: exit code 2"),
    ],
)
def test_what_reaches_claude_code_while_it_works_is_kept(write, line, prompt, evidence):
    transcript = lines(
        code_line("user", "u", None, "Clean up."),
        code_line("assistant", "c", "u", [{"type": "tool_use", "name": "Bash", "input": "ls"}]),
        code_line("user", "r", "c", [{"type": "tool_result", "content": "old"}]),
        line,
        code_line("assistant", "a", "q", "Stopped."),
    )

    message = read_all(write("a.jsonl", transcript)).only

    assert (message.prompt, message.evidence) == (prompt, f"call: Bash ls\nresult: old{evidence}")


def test_chatgpts_markers_give_the_words_that_the_page_shows():
    marked = 'From \ue200entity\ue202["city","Calais"]\ue201.\ue200image_group\ue202{"query":["port"]}\ue201'

    assert read_all(samples.chatgpt([samples.node("assistant", marked)])).contents == ["From Calais."]


REPLY = {"role": "assistant", "content": [{"type": "text", "text": "Ten."}]}


@pytest.mark.parametrize(
    "result",
    [
        {"response": {"status_code": 200, "body": {"model": "m1", "choices": [{"message": REPLY}]}}},
        {"response": {"status_code": 200, "body": {"model": "m1", "output": [{"type": "reasoning"}, REPLY]}}},
        {"result": {"type": "succeeded", "message": REPLY | {"model": "m1"}}},
    ],
)
def test_a_batch_result_gives_its_reply_and_a_failed_request_is_named(result):
    failed = {"custom_id": "b", "response": None, "error": {"code": "batch_expired", "message": "Too late."}}

    outcome = read_all({"custom_id": "a", **result}, failed)

    assert (outcome.only.content, outcome.only.agent, outcome.only.source_id) == ("Ten.", "m1", "a")
    assert all(word in outcome.gaps[0].meta["error"] for word in ("batch_expired", "Too late."))
    assert 'request "b"' in outcome.notices


def test_mt_bench_answers_are_a_conversation():
    first, second = read_all({"question_id": 1, "model_id": "m1", "choices": [{"turns": ["A", "B"]}]}).messages

    assert (second.content, second.agent, second.follows) == ("B", "m1", first.id)
