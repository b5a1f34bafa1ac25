"""The fake itself: what a test sets and reads, and the routes."""

import json
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from tests.fake_claude import answers, batches, messages, models, replies, responses, rules
from tests.fake_claude.batches import Batch
from tests.fake_claude.cache import Lookup, PromptCache
from tests.fake_claude.rejection import Rejection, require
from tests.fake_claude.replies import Error, Raw, Reply, Said, Unanswered
from tests.fake_claude.responses import Response
from tests.fake_claude.scripted import ScriptedApi
from tests.fake_claude.seen import Seen, see
from tests.fake_claude.server import Call

_VERSION = "2026-10-21"
_MAX_BYTES = 32 * 10**6


class FakeClaude(ScriptedApi):
    key = "dummy-key-for-the-fake"

    def __init__(self) -> None:
        self._lock = threading.Lock()
        super().__init__()

    def reset(self) -> None:
        with self._lock:
            super().reset()
            self.calls: list[str] = []
            """Every HTTP request, valid or not, such as `GET /v1/messages/batches`."""
            self.batches: list[Batch] = []
            self.max_in_flight = 0

            self.ignores_output_config = False
            self.inference_geo = "global"
            """A workspace's default. `us` costs a tenth more."""
            self.most_json_values = 10**9
            self.extra_models: set[str] = set()
            self.keeps_requests = True
            self.batches_end_at_once = False
            self.on_batch_create: Callable[[Batch], Reply | None] | None = None
            self.refuse_batch_create: Reply | None = None
            self.refuse_batch_reads: Reply | None = None
            self.results_origin: str | None = None

            self._cache = PromptCache()
            self._in_flight: set[Seen] = set()

    def holds_batch(self, id: str, requests: list[dict]) -> None:
        """Have a batch in progress that was created before this fake started."""
        batch = Batch(id=id, custom_ids=[request["custom_id"] for request in requests])
        batch.requests = [self._accept(each["params"], batch=id, custom_id=each["custom_id"]) for each in requests]
        self.batches.append(batch)

    def end_batches(self) -> None:
        for batch in list(self.batches):
            self._end(batch)

    def _respond(self, call: Call) -> Response | None:
        path, _, query = call.target.partition("?")
        if self.keeps_requests:
            self.calls.append(f"{call.method} {path}")
        try:
            require(call.headers.get("authorization") == f"Bearer {self.key}", "invalid API key", 401)
            require(call.headers.get("anthropic-version") == _VERSION, f"anthropic-version: must be {_VERSION}")
            match call.method, *path.strip("/").split("/"):
                case "POST", "v1", "messages":
                    return self._message(call)
                case "POST", "v1", "messages", "batches":
                    return self._create_batch(call)
                case "GET", "v1", "messages", "batches", *_ if self.refuse_batch_reads:
                    return self._instead(self.refuse_batch_reads, call)
                case "GET", "v1", "messages", "batches":
                    return responses.of_json(batches.page(list(self.batches), dict(parse_qsl(query)), self._origin))
                case "GET", "v1", "messages", "batches", id:
                    return responses.of_json(self._batch(id).shown(self._origin))
                case "GET", "v1", "messages", "batches", id, "results":
                    require(self._batch(id).ended_at, f"batch {id} has not ended")
                    return Response(self._batch(id).shuffled_results(), content_type="application/x-jsonl")
                case "POST", "v1", "messages", "batches", id, "cancel":
                    return self._cancel(self._batch(id))
            raise Rejection(f"no route {call.method} {path}", 404)
        except Rejection as rejection:
            self.rejected.append(str(rejection))
            return responses.of_failure(rejection.error)

    def _message(self, call: Call) -> Response | None:
        seen = self._accept(_document(call, _MAX_BYTES))
        with self._lock:
            cache, in_flight = self._cache, self._in_flight
            in_flight.add(seen)
            self.max_in_flight = max(self.max_in_flight, len(in_flight))
        try:
            lookup = self._look_up(seen)
            reply = self._reply_to(seen)
            if self.latency:
                time.sleep(self.latency)
            if not isinstance(reply, Said):
                return responses.of_failure(reply)
            message = self._write(seen, reply, lookup)
            if reply.mishap == "hang":
                self._hang(call, cache)
            cache.publish(lookup)
            return responses.of_message(message, reply.mishap, stream=bool(seen.body.get("stream")))
        finally:
            in_flight.discard(seen)

    def _accept(self, body: dict, *, batch: str | None = None, custom_id: str | None = None) -> Seen:
        model = rules.check(body, self.extra_models, batch=batch is not None)
        length = sum(models.tokens(block.get("text", "")) for block in rules.prompt_blocks(body))
        require(length <= model.context, f"prompt is too long: {length} tokens > {model.context} maximum")
        seen = see(body, batch=batch, custom_id=custom_id)
        if self.keeps_requests:
            self.requests.append(seen)
        return seen

    def _look_up(self, seen: Seen) -> Lookup:
        return self._cache.look_up(seen.body, _model(seen), enabled=not self.ignores_output_config)

    def _reply_to(self, seen: Seen) -> Reply:
        try:
            reply = self._queue.popleft()
        except IndexError:
            reply = self.script(seen) if self.script else None
        return reply or (replies.refusal("reasoning_extraction") if messages.asks_for_reasoning(seen) else Said())

    def _write(self, seen: Seen, said: Said, lookup: Lookup) -> dict:
        model, answer = _model(seen), answers.answer(seen, self._salt, self.score_with)
        message = messages.compose(seen, said, answer, model, lookup.usage, in_prose=self.ignores_output_config)
        message["usage"]["inference_geo"] = self.inference_geo
        if messages.is_billed(said):
            seen.usage = message["usage"]
            billed_as = models.MODELS.get(said.model, model)
            seen.cost_usd = models.cost(billed_as, seen.usage, batch=seen.batch is not None) * self._surcharge()
        if self.ignores_output_config:
            message["usage"] = {key: message["usage"][key] for key in ("input_tokens", "output_tokens")}
        return message

    def _surcharge(self) -> float:
        return 1.1 if self.inference_geo == "us" else 1

    def _hang(self, call: Call, cache: PromptCache) -> None:
        """Until the client leaves, or `reset` replaces the cache."""
        while cache is self._cache and not call.client_leaves(0.05):
            pass

    @property
    def _origin(self) -> str:
        return self.results_origin or self.url

    def _batch(self, id: str) -> Batch:
        found = next((batch for batch in self.batches if batch.id == id), None)
        require(found, f"no batch {id}", 404)
        return found

    def _create_batch(self, call: Call) -> Response | None:
        body = _document(call, batches.MAX_BYTES)
        batches.check_creation(body)
        if batches.json_values(body) > self.most_json_values:
            return responses.of_failure(Error(400, "Too many JSON values.", "request_json_values_limit_exceeded"))
        if self.refuse_batch_create:
            return self._instead(self.refuse_batch_create, call)
        batch = Batch(custom_ids=[request["custom_id"] for request in body["requests"]])
        for custom_id, request in zip(batch.custom_ids, body["requests"], strict=True):
            try:
                batch.requests.append(self._accept(request["params"], batch=batch.id, custom_id=custom_id))
            except Rejection as rejection:
                self.rejected.append(str(rejection))
                batch.results[custom_id] = {"type": "errored", "error": rejection.error.body()}
        response = responses.of_json(batch.shown(self._origin))
        self.batches.append(batch)
        if self.batches_end_at_once:
            self._end(batch)
        reply = self.on_batch_create(batch) if self.on_batch_create else None
        return self._instead(reply, call) if isinstance(reply, Reply) else response

    def _instead(self, reply: Reply, call: Call) -> Response | None:
        if isinstance(reply, Error | Raw):
            return responses.of_failure(reply)
        if reply == replies.hang():
            self._hang(call, self._cache)
        return None

    def _cancel(self, batch: Batch) -> Response:
        require(not batch.ended_at, f"batch {batch.id} has already ended")
        batch.canceled_at = batch.canceled_at or datetime.now(UTC)
        return responses.of_json(batch.shown(self._origin))

    def _end(self, batch: Batch) -> None:
        with batch.ending:
            if batch.ended_at:
                return
            for number, seen in enumerate(batch.requests):
                # Cancelling does not stop a request that is already running: here, the first.
                reply = replies.canceled() if batch.canceled_at and number else self._reply_to(seen)
                batch.results[seen.custom_id] = self._result(seen, reply)
            batch.ended_at = datetime.now(UTC)

    def _result(self, seen: Seen, reply: Reply) -> dict:
        match reply:
            case Unanswered():
                return {"type": reply.type}
            case Error():
                return {"type": "errored", "error": reply.body()}
            case Raw():
                return {"type": "succeeded", "message": json.loads(reply.body)}
            case Said(mishap=None):
                lookup = self._look_up(seen)
                self._cache.publish(lookup)
                return {"type": "succeeded", "message": self._write(seen, reply, lookup)}
        return {"type": "errored", "error": replies.error(500).body()}


def _model(seen: Seen) -> models.Model:
    return models.MODELS.get(seen.model, models.UNLISTED)


def _document(call: Call, limit: int) -> dict:
    require(len(call.body) <= limit, "request exceeds the maximum allowed number of bytes", 413)
    try:
        return json.loads(call.body)
    except ValueError:
        raise Rejection("the body is not valid JSON") from None
