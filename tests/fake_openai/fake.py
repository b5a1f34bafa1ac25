"""The fake itself: what a test sets and reads, and its one route."""

import json
import time
from collections.abc import Callable

from tests.fake_claude import answers
from tests.fake_claude.rejection import Rejection, require
from tests.fake_claude.replies import Error, Raw, Said
from tests.fake_claude.responses import Response, of_failure, of_json
from tests.fake_claude.scripted import ScriptedApi
from tests.fake_claude.seen import Seen, see
from tests.fake_claude.server import Call
from tests.fake_openai import rules
from tests.fake_openai.servers import ThinkingStyle, with_thinking

_UNLIMITED = 100_000
_FINISH_REASONS = {"end_turn": "stop", "refusal": "stop", "max_tokens": "length"}


class FakeOpenAi(ScriptedApi):
    key = "dummy-key-for-the-other-fake"
    base_path = "/v1"

    def reset(self) -> None:
        super().reset()
        self.bodies: list[dict] = []
        """Every request as it was sent, valid or not."""
        self.local = False
        """Be a local server: no key, any model's name, and a grammar's keywords in the schema."""
        self.cuts_prompt_to: int | None = None
        """Read no more tokens than this, and say nothing, as Ollama does."""
        self.ollama_context: int | None = None
        """Be Ollama with this much context, which it tells at `/api/ps`. It answers past that size without a word."""
        self.refuses: Callable[[dict], Error | None] = lambda body: None
        """What this server, unlike others, does not take: see `servers.py`."""
        self.limit_names = ("max_completion_tokens", "max_tokens")
        """The names of the output limit that it reads. It ignores any other."""
        self.thinking_tokens = 0
        self.thinking_style: ThinkingStyle = "field"
        self.has_cache = True
        self._cached: set[str] = set()

    def _respond(self, call: Call) -> Response | None:
        try:
            require(self.local or call.headers.get("authorization") == f"Bearer {self.key}", "Incorrect API key", 401)
            if self.ollama_context and (call.method, call.target) == ("GET", "/api/ps"):
                loaded = {"name": f"{self.bodies[-1]['model']}:latest", "context_length": self.ollama_context}
                return of_json({"models": [{"name": "another:latest", "context_length": 10**6}, loaded]})
            require((call.method, call.target) == ("POST", "/v1/chat/completions"), "no such route", 404)
            body = json.loads(call.body)
            self.bodies.append(body)
            rules.check(body, local=self.local)
        except Rejection as rejection:
            self.rejected.append(str(rejection))
            return _error(rejection.error)
        if error := self.refuses(body):
            return _error(error)
        seen = see(_as_messages_request(body))
        self.requests.append(seen)
        reply = self._queue.popleft() if self._queue else self.script(seen) if self.script else None
        time.sleep(self.latency)
        match reply or Said():
            case Error() as error:
                return _error(error)
            case Raw() as raw:
                return of_failure(raw)
            case Said() as said:
                completion = self._completion(body, seen, said)
                while said.mishap == "hang" and not call.client_leaves(0.05):
                    pass
                return None if said.mishap else of_json(completion)

    def _completion(self, body: dict, seen: Seen, said: Said) -> dict:
        answer = answers.answer(seen, self._salt, self.score_with)
        if said.edit:
            said.edit(answer)
        text = answers.report(answer) if seen.wants_report else json.dumps(answer)
        text = text if said.text is None else said.text
        finish = _FINISH_REASONS.get(said.stop_reason, said.stop_reason)
        limit = next((body[name] for name in self.limit_names if name in body), _UNLIMITED)
        beyond_the_limit = self.thinking_style == "on top"
        thought = self.thinking_tokens if beyond_the_limit else min(self.thinking_tokens, limit)
        left = limit if beyond_the_limit else limit - thought
        if said.stop_reason == "max_tokens":
            text = text.ljust(left * 4)
        if _tokens(text) > left:
            text, finish = text[: left * 4], "length"
        refusal = "I cannot help with that." if said.stop_reason == "refusal" else None
        message = {"role": "assistant", "content": None if refusal else text, "refusal": refusal}
        completion = {
            "id": "chatcmpl-fake",
            "object": "chat.completion",
            "created": 0,
            "system_fingerprint": "fp_ollama" if self.ollama_context else None,
            "model": said.model or seen.model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": self._bill(body, seen, said, thought + _tokens(text)),
        }
        return with_thinking(completion, thought, self.thinking_style) if thought else completion

    def _bill(self, body: dict, seen: Seen, said: Said, output: int) -> dict:
        prompt = _tokens(seen.system + body["messages"][-1]["content"])
        prompt = min(prompt, self.cuts_prompt_to or self.ollama_context or prompt)
        cached = min(prompt, _tokens(seen.system)) if self.has_cache and seen.system in self._cached else 0
        self._cached.add(seen.system)
        rates = rules.RATES.get(said.model) or rules.RATES.get(seen.model, (0, 0, 0))
        seen.cost_usd = sum(n * rate for n, rate in zip((prompt - cached, cached, output), rates, strict=True)) / 10**6
        seen.usage = {"prompt_tokens": prompt, "completion_tokens": output, "total_tokens": prompt + output}
        return seen.usage | {"prompt_tokens_details": {"cached_tokens": cached}}


def _as_messages_request(body: dict) -> dict:
    """The same question in the shape of Claude's API, which is what `see` and `answer` read."""
    system, turn = body["messages"]
    asked = {"model": body["model"], "system": system["content"], "messages": [turn]}
    if "json_schema" in body.get("response_format", {}):
        asked["output_config"] = {"format": body["response_format"]["json_schema"]}
    return asked


def _error(error: Error) -> Response:
    body = {"error": {"message": error.message, "type": "invalid_request_error", "param": None, "code": error.code}}
    body["error"] |= error.more or {}
    headers = {} if error.retry_after is None else {"retry-after": str(error.retry_after)}
    return Response(json.dumps(body).encode(), error.status, headers=headers)


def _tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // 4)
