"""A model behind chat completions as a judge. The SDK is slow to import, so that waits for the first call."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from traitgraph.hashing import digest
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.judge import LlmJudge
from traitgraph.judges.llm.prices import Price, PriceList
from traitgraph.judges.openai import context_window, output_limit, replies
from traitgraph.judges.openai.bounds import JsonSchema, bounded
from traitgraph.judges.openai.dialect import Bounds, ServerDialect
from traitgraph.judges.openai.endpoint import Endpoint
from traitgraph.judges.protocol import Answer, Failed, Receipt, Request, Unavailable, WritingRequest
from traitgraph.rubric.fingerprint import JudgeIdentity

if TYPE_CHECKING:
    import openai


class OpenAiJudge(LlmJudge):
    """Any model on a server that speaks OpenAI's chat completions."""

    def __init__(
        self,
        identity: JudgeIdentity,
        endpoint: Endpoint,
        prices: Mapping[str, Price],
        max_output_tokens: int | None = None,
    ) -> None:
        # An address that no company is known by may be a proxy for OpenAI.
        super().__init__(identity, PriceList(prices, endpoint.seller or "openai", sells_batches=False))
        self._endpoint = endpoint
        self._max_output_tokens = max_output_tokens
        models = filter(None, (identity.model, identity.deep_model))
        self._dialects = {model: ServerDialect.guess(endpoint.seller, model) for model in models}
        self._schemas: dict[tuple[object, ...], tuple[JsonSchema, int]] = {}
        self._too_small: dict[tuple[str, str], str] = {}
        """By model and system prompt, the proof that not even the rubric fits the server's context."""
        self._client: openai.OpenAI | None = None
        self._lock = threading.Lock()

    @property
    def client(self) -> "openai.OpenAI":
        """The SDK's client, which is built on first use."""
        with self._lock:
            if self._client is None:
                from traitgraph.judges.openai.client import connect

                self._client = connect(self._endpoint)
            return self._client

    def judge(self, request: Request) -> Answer:
        from traitgraph.judges.openai.client import complete
        from traitgraph.judges.openai.failures import ERRORS, complaint, explain

        model = self.model_for(request)
        if cause := self._too_small.get((model, self.prefix(request).text)):
            return Unavailable(cause=cause, remedy="stop")
        # A rejected request is not billed, and each round leaves something out, so this ends.
        while True:
            dialect = self._dialects[model]
            try:
                return self._read(complete(self.client, self.parameters(request, dialect)), request)
            except ERRORS as error:
                answer, said = explain(error), complaint(error)
            if isinstance(answer, Failed):
                self._note_context_size(request, context_window.stated_size(said), answer)
            plainer = dialect.without(said) if isinstance(answer, Unavailable) and answer.remedy == "skip" else None
            if plainer is None:
                return answer
            self._dialects[model] = plainer

    def max_tokens(self, request: Request) -> int:
        if self._max_output_tokens:
            return self._max_output_tokens
        effort = self._effort(request)
        thinks = effort or self._dialects[self.model_for(request)].may_think
        thinking = output_limit.tokens_for_thinking(effort) if thinks else 0
        if isinstance(request, WritingRequest):
            return thinking + request.longest_answer
        if request.wants_assessment:
            return thinking + output_limit.tokens_for_assessment(len(request.traits))
        return thinking + self._schema(request, "tight")[1]

    def parameters(self, request: Request, dialect: ServerDialect | None = None) -> dict[str, Any]:
        """Return the body of the request (default: in the dialect that its model has taken so far)."""
        model, prefix, limit = self.model_for(request), self.prefix(request), self.max_tokens(request)
        dialect = dialect or self._dialects[model]
        system: object = prefix.text
        if "prompt_cache_options" in dialect.fields:
            system = [{"type": "text", "text": prefix.text, "prompt_cache_breakpoint": {"mode": "explicit"}}]
        optional = {
            "store": False,
            "max_tokens": limit,
            "prompt_cache_key": digest([request.rubric.name, prefix.size]),
            "prompt_cache_options": {"mode": "explicit"},
            "provider": {"require_parameters": True},
        }
        extra = {name: value for name, value in optional.items() if name in dialect.fields}
        if effort := self._effort(request):
            extra["reasoning_effort"] = effort
        if prefix.schema:
            shape = prefix.schema if isinstance(request, WritingRequest) else self._schema(request, dialect.bounds)[0]
            schema = {"name": "judgment", "strict": True, "schema": shape}
            extra["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {
            "model": model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": prompt.user_turn(request)}],
            "max_completion_tokens": limit,
            **extra,
        }

    def _effort(self, request: Request) -> str | None:
        """Return the effort to ask for. The setting is about `model`, and the deep model may take none."""
        return None if self.goes_to_deep_model(request) else self.identity.effort

    def _schema(self, request: Request, bounds: Bounds) -> tuple[JsonSchema, int]:
        """Return the bounded schema and the tokens that an answer to it needs, worked out once for each question."""
        prefix = self.prefix(request)
        key = (id(prefix), bounds, *(trait.name for trait in request.traits))
        if key not in self._schemas:
            schema = bounded(prefix.schema or {}, bounds, request.rubric, request.traits)
            self._schemas[key] = schema, output_limit.tokens_for_answer(schema)
        return self._schemas[key]

    def _read(self, response: object, request: Request) -> Answer:
        completion = replies.finished(response)
        if completion is None:
            return Unavailable(cause="the API's response was not a finished completion", maybe_billed=True)
        model = self.model_for(request)
        used = replies.tokens_used(completion, model)
        receipt = replace(used, cost_usd=self.prices.cost(used)) if used else Receipt(model=model)
        tokens_read = receipt.input_tokens + receipt.cache_read_tokens + receipt.cache_write_tokens
        if used and context_window.was_cut(self.prefix(request).text, prompt.user_turn(request), tokens_read):
            cause = f"the server cut the prompt to {tokens_read:,} tokens. {context_window.HOW_TO_RAISE}"
            failed = Failed(cause=cause, receipt=receipt)
            self._note_context_size(request, tokens_read, failed)
            return failed
        return replies.read(completion, request, receipt, self.max_tokens(request))

    def _note_context_size(self, request: Request, tokens: int | None, failure: Failed) -> None:
        """Have the next call stop the run if the rubric alone is over this size, as then no message can fit."""
        system = self.prefix(request).text
        if tokens and tokens < context_window.fewest_tokens(system):
            self._too_small[self.model_for(request), system] = failure.cause
