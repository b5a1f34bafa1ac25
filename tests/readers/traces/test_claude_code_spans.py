from tests.readers.outcome import read_all
from tests.readers.traces.spans import agent, otlp, said, span

PRINTED = {"events": [{"name": "tool.output", "attributes": [{"key": "output", "value": {"stringValue": "a.txt"}}]}]}
WORK = [
    span(1, 2, {"tool_name": "Bash", "full_command": "ls"}, parent=1, name="claude_code.tool") | PRINTED,
    span(1, 3, {"tool_name": "Read", "file_path": "b.txt"}, parent=1, end=5, name="claude_code.tool"),
    span(1, 4, {}, parent=3, name="claude_code.tool.execution") | {"status": {"code": 2, "message": "No such file"}},
    span(1, 6, {}, parent=1, name="claude_code.llm_request"),
]


def test_claude_codes_tool_spans_are_calls_with_their_results(write):
    texts = {"gen_ai.input.messages": [said("user", "Files?")], "gen_ai.output.messages": [said("assistant", "One.")]}

    reply = read_all(write("a.jsonl", otlp(agent(1, 1, "coder", texts, end=9), *WORK))).only

    assert reply.evidence.splitlines() == [
        'call: Bash {"command": "ls"}',
        "result: a.txt",
        'call: Read {"file_path": "b.txt"}',
        "error: No such file",
    ]


def test_a_failed_tool_is_no_gap_when_the_model_went_on_without_recorded_text(write):
    outcome = read_all(write("a.jsonl", otlp(agent(1, 1, "coder", end=9), *WORK)))

    assert outcome.gaps == []
    assert "ingest its session files" in outcome.notices
