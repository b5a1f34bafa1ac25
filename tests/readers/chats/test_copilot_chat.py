"""Chats that Copilot exports from VS Code."""

import json

from tests.readers.outcome import read_all


def test_a_response_is_put_together_from_its_parts(write):
    parts = [
        {"kind": "thinking", "value": "The date is parsed twice."},
        {"value": "I will open "},
        {"kind": "inlineReference", "inlineReference": {"path": "/src/dates.py"}},
        {"value": " first."},
        {"kind": "toolInvocationSerialized", "toolId": "read_file", "invocationMessage": {"value": "Reading dates.py"}},
        {"kind": "markdownContent", "content": {"value": "It is fixed."}},
    ]
    requests = [
        {"message": {"text": "Fix the date."}, "response": parts, "modelId": "m1"},
        {"message": {"text": "Thanks."}, "response": [{"value": "Any time."}]},
        {"message": {"text": "And the time?"}, "response": [], "isCanceled": True},
    ]

    outcome = read_all(write("chat.json", json.dumps({"responderUsername": "Copilot", "requests": requests})))

    assert [(each.prompt, each.content, each.agent, each.evidence) for each in outcome.messages] == [
        ("Fix the date.", "I will open dates.py first.", "m1", None),
        ("Fix the date.", "It is fixed.", "m1", "call: read_file Reading dates.py"),
        ("Thanks.", "Any time.", "Copilot", None),
    ]
    assert [gap.prompt for gap in outcome.gaps] == ["And the time?"]
