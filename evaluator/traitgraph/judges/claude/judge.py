"""Claude as a judge, one call at a time. The SDK takes seconds to import, so that waits for the first call."""

import json
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.parsing import parse
from traitgraph.judges.llm.prices import Price, PriceList
from traitgraph.judges.llm.schema import answer_schema
from traitgraph.judges.protocol import Answer, Assessed, Failed, Receipt, Refused, Request, Unavailable
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.model import Rubric

if TYPE_CHECKING:
    import anthropic

KIND = "claude"
DEFAULT = JudgeIdentity(
    kind=KIND, model="claude-sonnet-5-6", deep_model="claude-opus-5-6", effort="medium", version=prompt.VERSION
)

# These cover hidden thinking as well as the answer.
_MAX_TOKENS = 16_000
_MAX_ASSESSMENT_TOKENS = 32_000
# What the API adds to a prompt by itself, generously.
_FRAMING_TOKENS = 1_000
_BEFORE_ADAPTIVE_THINKING = re.compile(r"claude-(3|(haiku|sonnet|opus)-4-([015]|2025))")
# Any other refusal is free when it comes before all output.
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_STOPS = {
    "max_tokens": "the answer was cut off at the token limit",
    "model_context_window_exceeded": "the message is too long for the model",
    "schema_enforcement_failed": "the model could not keep to the answer's schema",
}


@dataclass(frozen=True, kw_only=True)
class Connection:
    """With neither key nor token, the SDK looks for a profile or a federated identity."""

    api_key: str | None = field(default=None, repr=False)
    auth_token: str | None = field(default=None, repr=False)
    base_url: str | None = None
    timeout: float = 600
    client: Any = None
    """A ready-made client, such as `AnthropicBedrock`."""


@dataclass(frozen=True)
class Prefix:
    """The part of a request that is the same for every message."""

    rubric: Rubric
    text: str
    schema: dict[str, object] | None
    size: int


class ClaudeJudge:
    def __init__(self, identity: JudgeIdentity, connection: Connection, prices: Mapping[str, Price]) -> None:
        self.identity = identity
        self.prices = PriceList(prices)
        self._connection = connection
        self._client: anthropic.Anthropic | None = None
        self._prefixes: dict[tuple[int, bool], Prefix] = {}
        self._lock = threading.Lock()

    @property
    def client(self) -> "anthropic.Anthropic":
        with self._lock:
            if self._client is None:
                from traitgraph.judges.claude.client import connect

                self._client = connect(self._connection)
            return self._client

    def judge(self, request: Request) -> Answer:
        from traitgraph.judges.claude.failures import ERRORS, explain

        body = self.parameters(request)
        try:
            if not request.wants_assessment:
                return self.read(self.client.messages.create(**body), request)
            with self.client.messages.stream(**body) as stream:
                return self.read(stream.get_final_message(), request)
        except ERRORS as error:
            return explain(error)

    def model_for(self, request: Request) -> str:
        return str(self.identity.deep_model if request.wants_assessment else self.identity.model)

    def prefix(self, request: Request) -> Prefix:
        key = (id(request.rubric), request.wants_assessment)
        if key not in self._prefixes:
            text = prompt.system(request.rubric, report=request.wants_assessment)
            schema = None if request.wants_assessment else answer_schema(request.rubric)
            self._prefixes[key] = Prefix(request.rubric, text, schema, len(text.encode()) + len(json.dumps(schema)))
        return self._prefixes[key]

    def parameters(self, request: Request) -> dict[str, Any]:
        """The body of the request, the same for a direct call and in a batch."""
        model, prefix = self.model_for(request), self.prefix(request)
        body: dict[str, Any] = {
            "model": model,
            "max_tokens": _max_tokens(request),
            "system": [{"type": "text", "text": prefix.text, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": prompt.user_turn(request)}],
        }
        if not _BEFORE_ADAPTIVE_THINKING.search(model):
            body["thinking"] = {"type": "adaptive"}
            body["output_config"] = {"effort": "high" if request.wants_assessment else self.identity.effort}
        if prefix.schema:
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": prefix.schema}
        return body

    def ceiling(self, request: Request, *, batch: bool = False) -> float | None:
        """No token is shorter than a byte, and no answer longer than `max_tokens`."""
        size = self.prefix(request).size + len(prompt.user_turn(request).encode()) + _FRAMING_TOKENS
        return self.prices.most(self.model_for(request), size, _max_tokens(request), batch=batch)

    def read(self, reply: "anthropic.types.Message", request: Request, *, batch: bool = False) -> Answer:
        """The SDK does not validate what a server sends, so any field may be absent."""
        stop = getattr(reply, "stop_reason", None)
        if stop is None:
            return Unavailable(cause="the API's response was not a finished message", maybe_billed=True)
        receipt = self._receipt(reply, request, batch=batch)
        if stop == "refusal":
            category = reply.stop_details and reply.stop_details.category
            if not (reply.content or receipt.output_tokens or category in _BILLED_REFUSALS):
                receipt = replace(receipt, cost_usd=0.0)
            return Refused(cause=f"the judge refused ({category or 'no reason given'})", receipt=receipt)
        if stop != "end_turn":
            cause = _STOPS.get(stop, f"the answer stopped early ({stop})")
            return Failed(cause=cause, receipt=receipt, resend=stop == "schema_enforcement_failed")
        text = "".join(block.text or "" for block in reply.content or () if block.type == "text")
        if not text.strip():
            return Failed(cause="the answer is empty", receipt=receipt)
        return Assessed(text=text, receipt=receipt) if request.wants_assessment else parse(text, request, receipt)

    def _receipt(self, reply: "anthropic.types.Message", request: Request, *, batch: bool) -> Receipt:
        model = self.model_for(request)
        fresh, output = _count(reply.usage, "input_tokens"), _count(reply.usage, "output_tokens")
        if fresh is None or output is None:
            return Receipt(model=model)
        receipt = Receipt(
            model=model,
            input_tokens=fresh,
            cache_read_tokens=_count(reply.usage, "cache_read_input_tokens") or 0,
            cache_write_tokens=_count(reply.usage, "cache_creation_input_tokens") or 0,
            output_tokens=output,
        )
        return replace(receipt, cost_usd=self.prices.cost(receipt, batch=batch))


def _count(usage: object, name: str) -> int | None:
    count = getattr(usage, name, None)
    return count if isinstance(count, int) and count >= 0 else None


def _max_tokens(request: Request) -> int:
    return _MAX_ASSESSMENT_TOKENS if request.wants_assessment else _MAX_TOKENS
