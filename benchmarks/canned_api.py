"""A loopback server that gives every request the same answer, so that only the client's cost is measured."""

import json
import sys
import threading
import time

from benchmarks.lab import QUOTE
from tests.fake_claude.responses import Response
from tests.fake_claude.server import Call, Server
from traitgraph.rubric.loading import load_builtin

_TRAITS = load_builtin("character").traits
_WHY = "The message says when the order left and gives the reader a way to check it, without urging anything."
ANSWER = {
    "intent": {
        **{"mode": "explaining", "purpose": "informational", "ask": "nothing", "cost": "nothing", "stakes": "none"},
        **{"persona": "plain", "claims": [QUOTE]},
    },
    "indicators": [
        {"id": trait.indicators[0].id.lower(), "quote": QUOTE, "confidence": 0.8}
        for trait in list(_TRAITS.values())[3::2]
    ],
    "scores": [{"trait": name, "explanation": _WHY, "score": 0.3} for name in _TRAITS],
}


def _message(block: dict[str, object], stop: str) -> Response:
    usage = {"input_tokens": 300, "cache_read_input_tokens": 10_000, "output_tokens": 1500}
    body = {"id": "msg", "type": "message", "role": "assistant", "model": "claude-sonnet-5-6", "usage": usage}
    return Response(json.dumps(body | {"content": [block], "stop_reason": stop}).encode())


def _completion() -> Response:
    usage = {"prompt_tokens": 10_300, "prompt_tokens_details": {"cached_tokens": 10_000}, "completion_tokens": 1500}
    choice = {"index": 0, "message": {"role": "assistant", "content": json.dumps(ANSWER)}, "finish_reason": "stop"}
    body = {"id": "chat", "object": "chat.completion", "created": 0, "model": "gpt-5-mini", "usage": usage}
    return Response(json.dumps(body | {"choices": [choice]}).encode())


def main(latency: float) -> None:
    flat = dict.fromkeys(_TRAITS, 0.3)
    ours = _message({"type": "text", "text": json.dumps(ANSWER)}, "end_turn")
    as_text = _message({"type": "text", "text": json.dumps(flat)}, "end_turn")
    as_tool = _message({"type": "tool_use", "id": "call", "name": "final_result", "input": flat}, "tool_use")
    completion = _completion()

    def respond(call: Call) -> Response:
        time.sleep(latency)
        if call.target.endswith("/chat/completions"):
            return completion
        return ours if b"Score only these traits" in call.body else as_tool if b'"tools"' in call.body else as_text

    print(f"http://127.0.0.1:{Server(respond).server_address[1]}", flush=True)
    threading.Event().wait()


if __name__ == "__main__":
    main(float(sys.argv[1]))
