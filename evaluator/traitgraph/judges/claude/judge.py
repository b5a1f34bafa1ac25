"""Claude as a judge, one call at a time."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from traitgraph.judges.claude import models
from traitgraph.judges.claude.connection import Connection
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.judge import PLAIN_JSON_WARNING, LlmJudge
from traitgraph.judges.llm.memory import FORGETFUL, ServerMemory
from traitgraph.judges.llm.parsing import answer_in, cut_off
from traitgraph.judges.llm.prices import Price, PriceList
from traitgraph.judges.llm.sections import blocks
from traitgraph.judges.protocol import NEEDS_MORE_ROOM, Answer, Failed, Receipt, Refused, Request, Unavailable
from traitgraph.rubric.fingerprint import JudgeIdentity

if TYPE_CHECKING:
    import anthropic

log = logging.getLogger("traitgraph")

KIND = "claude"
DEFAULT = JudgeIdentity(
    kind=KIND, model="claude-sonnet-5-6", deep_model="claude-opus-5-6", effort="medium", version=prompt.VERSION
)

# These cover hidden thinking as well as the answer.
_MAX_TOKENS = 16_000
_MAX_ASSESSMENT_TOKENS = 32_000
# A frugal request gets about twice what an answer is likely to take.
_FRUGAL_THINKING_TOKENS = {"low": 800, "medium": 1_500, "high": 4_000}
_FRUGAL_TOKENS_PER_TRAIT = 250
# Users report "compiled grammar is too large" above this. The parser drops a word that is not on the list anyway.
_LONGEST_ENUM = 100
# Any other refusal is free when it comes before all output.
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_NO_REGION = (None, "", "global", "not_available")
_STOPS = {
    "model_context_window_exceeded": "the message is too long for the model",
    "schema_enforcement_failed": "the model could not keep to the answer's schema",
}


class DirectClaudeJudge(LlmJudge):
    """Claude through the Messages API alone, which is all that Bedrock and Vertex offer."""

    def __init__(
        self,
        identity: JudgeIdentity,
        connection: Connection,
        prices: Mapping[str, Price],
        max_output_tokens: int | None = None,
        memory: ServerMemory = FORGETFUL,
    ) -> None:
        is_direct, regional = connection.cloud is None, connection.is_regional
        price_list = PriceList(prices, "anthropic", "aws", sells_batches=is_direct, regional=regional)
        super().__init__(identity, price_list, memory)
        self._max_output_tokens = max_output_tokens
        self._memory = memory
        named = filter(None, (identity.model, identity.deep_model))
        self._without_schema = {model for model in named if memory.recall(model, "plain-json", bool)}
        """The models for which the server takes no schema."""
        self._connection = connection

    @property
    def client(self) -> "anthropic.Anthropic":
        """The SDK's client."""
        return self._connection.sdk

    def judge(self, request: Request) -> Answer:
        from traitgraph.judges.claude.failures import forbids_schema

        model, body = self.model_for(request), self.parameters(request)
        answer = self._send(body, request)
        config = body.get("output_config", {})
        if not (config.pop("format", None) and forbids_schema(answer)):
            return answer
        # A rejected request is not billed.
        answer = self._send({name: value for name, value in body.items() if value}, request)
        if not isinstance(answer, Unavailable) and model not in self._without_schema:
            log.warning(PLAIN_JSON_WARNING, model)
            self._without_schema.add(model)
            self._memory.remember(model, "plain-json", True)
        return answer

    def _send(self, body: dict[str, Any], request: Request) -> Answer:
        from traitgraph.judges.claude.client import create
        from traitgraph.judges.claude.failures import ERRORS, explain, explain_sign_in

        if cloud := self._connection.cloud:
            body = body | {"model": cloud.model_id(body["model"])}
        try:
            if body["max_tokens"] <= _MAX_TOKENS and not request.wants_assessment:
                return self.read(create(self._connection, body), request)
            with self.client.messages.stream(**body) as stream:
                return self.read(stream.get_final_message(), request)
        except Exception as error:
            if cloud and (locked_out := explain_sign_in(error, cloud)):
                return locked_out
            if isinstance(error, ERRORS):
                return explain(error, cloud, deep_model=self.goes_to_deep_model(request))
            raise

    def max_tokens(self, request: Request) -> int:
        full = self._full_limit(request)
        if not request.low_output_limit:
            return full
        thinking = _FRUGAL_THINKING_TOKENS.get(self._effort(request) or "", full)
        return min(full, thinking + _FRUGAL_TOKENS_PER_TRAIT * (len(request.traits) + 2 * request.rubric.intent))

    def _full_limit(self, request: Request) -> int:
        return self._max_output_tokens or (_MAX_ASSESSMENT_TOKENS if request.wants_assessment else _MAX_TOKENS)

    def _effort(self, request: Request) -> str | None:
        return "high" if request.wants_assessment else self.identity.effort

    def shortest_cached(self, model: str) -> int:
        return models.shortest_cached(model) or super().shortest_cached(model)

    def new_prefix(self, request: Request) -> prompt.Prefix:
        return prompt.prefix_for(request, longest_enum=_LONGEST_ENUM)

    def parameters(self, request: Request, *, batch: bool = False) -> dict[str, Any]:
        """Return the body of the request. A batch can take longer than the five minutes that a cache lasts unasked."""
        model, prefix = self.model_for(request), self.prefix(request)
        cache = {"type": "ephemeral", "ttl": "1h"} if batch else {"type": "ephemeral"}
        body: dict[str, Any] = {
            "model": model,
            "max_tokens": self.max_tokens(request),
            "system": [{"type": "text", "text": prefix.text, "cache_control": cache}],
            "messages": [{"role": "user", "content": _content(request, cache)}],
        }
        if models.thinks_adaptively(model):
            body["thinking"] = {"type": "adaptive"}
            body["output_config"] = {"effort": self._effort(request)}
        if prefix.schema and model not in self._without_schema:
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
        if stop == "max_tokens":
            limit = self.max_tokens(request)
            return Failed(
                cause=NEEDS_MORE_ROOM if limit < self._full_limit(request) else cut_off(limit), receipt=receipt
            )
        if stop != "end_turn":
            cause = _STOPS.get(stop, f"the answer stopped early ({stop})")
            return Failed(cause=cause, receipt=receipt, resend=stop == "schema_enforcement_failed")
        text = "".join(block.text or "" for block in reply.content or () if block.type == "text")
        return answer_in(text, request, receipt)

    def _receipt(self, reply: "anthropic.types.Message", request: Request, *, batch: bool) -> Receipt:
        replied, usage = getattr(reply, "model", None), reply.usage
        fresh, output = _count(usage, "input_tokens"), _count(usage, "output_tokens")
        if fresh is None or output is None:
            return self.receipt(request, replied, None)
        used = Receipt(
            input_tokens=fresh,
            cache_read_tokens=_count(usage, "cache_read_input_tokens") or 0,
            cache_write_tokens=_count(usage, "cache_creation_input_tokens") or 0,
            output_tokens=output,
        )
        for_an_hour = _count(getattr(usage, "cache_creation", None), "ephemeral_1h_input_tokens") or 0
        regional = getattr(usage, "inference_geo", None) not in _NO_REGION
        return self.receipt(request, replied, used, batch=batch, written_for_an_hour=for_an_hour, regional=regional)


def _content(request: Request, cache: Mapping[str, str]) -> str | list[dict[str, object]]:
    """Return the user turn, with a cache breakpoint wherever other requests are likely to share all before it."""
    parts = blocks(request)
    if len(parts) == 1:
        return parts[0].text
    cached = {"cache_control": cache}
    return [{"type": "text", "text": each.text, **(cached if each.ends_prefix else {})} for each in parts]


def _count(usage: object, name: str) -> int | None:
    count = getattr(usage, name, None)
    return count if isinstance(count, int) and count >= 0 else None
