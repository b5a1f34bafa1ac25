"""Claude as a judge, one call at a time. The SDK takes seconds to import, so that waits for the first call."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from traitgraph.judges.capabilities import BatchService
from traitgraph.judges.claude.clouds import Cloud
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.judge import LlmJudge
from traitgraph.judges.llm.parsing import parse
from traitgraph.judges.llm.prices import Price, PriceList
from traitgraph.judges.llm.sections import blocks
from traitgraph.judges.protocol import Answer, Assessed, Failed, Receipt, Refused, Request, Unavailable
from traitgraph.rubric.fingerprint import JudgeIdentity

if TYPE_CHECKING:
    import anthropic

KIND = "claude"
DEFAULT = JudgeIdentity(
    kind=KIND, model="claude-sonnet-5-6", deep_model="claude-opus-5-6", effort="medium", version=prompt.VERSION
)

# These cover hidden thinking as well as the answer.
_MAX_TOKENS = 16_000
_MAX_ASSESSMENT_TOKENS = 32_000
_BEFORE_ADAPTIVE_THINKING = re.compile(r"claude-(3|(haiku|sonnet|opus)-4(-[015]|-2025|@|$))")
# Any other refusal is free when it comes before all output.
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_STOPS = {
    "max_tokens": "the answer was cut off at the token limit",
    "model_context_window_exceeded": "the message is too long for the model",
    "schema_enforcement_failed": "the model could not keep to the answer's schema",
}


@dataclass(frozen=True, kw_only=True)
class Connection:
    """How to reach the API. With neither key nor token, the SDK looks for a profile or a federated identity."""

    api_key: str | None = field(default=None, repr=False)
    auth_token: str | None = field(default=None, repr=False)
    base_url: str | None = None
    timeout: float = 600
    client: Any = None
    """A ready-made client, such as `AnthropicBedrock`."""
    cloud: Cloud | None = None


class DirectClaudeJudge(LlmJudge):
    """Claude through the Messages API alone, which is all that Bedrock and Vertex offer."""

    def __init__(self, identity: JudgeIdentity, connection: Connection, prices: Mapping[str, Price]) -> None:
        super().__init__(identity, PriceList(prices, "anthropic", "aws", sells_batches=connection.cloud is None))
        self._connection = connection
        self._client: anthropic.Anthropic | None = None
        self._lock = threading.Lock()

    @property
    def client(self) -> "anthropic.Anthropic":
        """The SDK's client, which is built on first use."""
        with self._lock:
            if self._client is None:
                from traitgraph.judges.claude.client import connect

                self._client = connect(self._connection)
            return self._client

    def judge(self, request: Request) -> Answer:
        from traitgraph.judges.claude.failures import ERRORS, explain, explain_sign_in

        body, cloud = self.parameters(request), self._connection.cloud
        if cloud:
            body["model"] = cloud.model_id(body["model"])
        try:
            if not request.wants_assessment:
                return self.read(self.client.messages.create(**body), request)
            with self.client.messages.stream(**body) as stream:
                return self.read(stream.get_final_message(), request)
        except Exception as error:
            if cloud and (locked_out := explain_sign_in(error, cloud)):
                return locked_out
            if isinstance(error, ERRORS):
                return explain(error, cloud)
            raise

    def max_tokens(self, request: Request) -> int:
        return _MAX_ASSESSMENT_TOKENS if request.wants_assessment else _MAX_TOKENS

    def parameters(self, request: Request) -> dict[str, Any]:
        """Return the body of the request, the same for a direct call and in a batch."""
        model, prefix = self.model_for(request), self.prefix(request)
        body: dict[str, Any] = {
            "model": model,
            "max_tokens": self.max_tokens(request),
            "system": [{"type": "text", "text": prefix.text, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": _content(request)}],
        }
        if not _BEFORE_ADAPTIVE_THINKING.search(model):
            body["thinking"] = {"type": "adaptive"}
            body["output_config"] = {"effort": "high" if request.wants_assessment else self.identity.effort}
        if prefix.schema:
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": prefix.schema}
        return body

    def read(self, reply: "anthropic.types.Message", request: Request, *, batch: bool = False) -> Answer:
        """Turn the API's message into an answer. The SDK does not validate it, so any field may be absent."""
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


class ClaudeJudge(DirectClaudeJudge):
    """Claude on Anthropic's own API, which also takes batches."""

    def batches(self) -> BatchService:
        from traitgraph.judges.claude.batches import Batches

        return Batches(self)


def _content(request: Request) -> str | list[dict[str, object]]:
    """Return the user turn, with a cache breakpoint wherever other requests are likely to share all before it."""
    parts = blocks(request)
    if len(parts) == 1:
        return parts[0].text
    cached = {"cache_control": {"type": "ephemeral"}}
    return [{"type": "text", "text": each.text, **(cached if each.ends_prefix else {})} for each in parts]


def _count(usage: object, name: str) -> int | None:
    count = getattr(usage, name, None)
    return count if isinstance(count, int) and count >= 0 else None
