"""A model behind chat completions as a judge."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf
from typing import Any

from traitgraph.hashing import digest
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.judge import LlmJudge
from traitgraph.judges.llm.memory import FORGETFUL, ServerMemory
from traitgraph.judges.llm.prices import Price, PriceList
from traitgraph.judges.openai import context_window, output_limit, replies
from traitgraph.judges.openai.bounds import JsonSchema, bounded
from traitgraph.judges.openai.dialect import LIMIT_NAMES, AnswerFormat, ServerDialect
from traitgraph.judges.openai.endpoint import Endpoint
from traitgraph.judges.openai.habits import ModelHabits
from traitgraph.judges.protocol import Answer, Failed, Receipt, Request, Unavailable, WritingRequest
from traitgraph.rubric.fingerprint import JudgeIdentity


class OpenAiJudge(LlmJudge):
    """Any model on a server that speaks OpenAI's chat completions."""

    def __init__(
        self,
        identity: JudgeIdentity,
        endpoint: Endpoint,
        prices: Mapping[str, Price],
        max_output_tokens: int | None = None,
        memory: ServerMemory = FORGETFUL,
    ) -> None:
        # An address that no company is known by may be a proxy for OpenAI.
        super().__init__(identity, PriceList(prices, endpoint.seller or "openai", sells_batches=False), memory)
        self._endpoint = endpoint
        self._max_output_tokens = max_output_tokens
        models = filter(None, (identity.model, identity.deep_model))
        self._habits = {model: ModelHabits(endpoint.seller, model, memory) for model in models}
        self._schemas: dict[tuple[object, ...], tuple[JsonSchema, int]] = {}
        self._context_sizes: dict[str, int | None] = {}
        self._too_small: dict[tuple[str, str], str] = {}
        """By model and system prompt, the proof that not even the rubric fits the server's context."""

    def judge(self, request: Request) -> Answer:
        from traitgraph.judges.openai.client import complete
        from traitgraph.judges.openai.failures import ERRORS, complaint

        model = self.model_for(request)
        if cause := self._too_small.get((model, self.prefix(request).text)):
            return Unavailable(cause=cause, remedy="stop")
        # A rejected request is not billed, and no dialect is tried twice, so this ends.
        tried = [self._habits[model].dialect]
        while True:
            body = self.parameters(request, tried[-1])
            limit = max(body.get(name, 0) for name in LIMIT_NAMES)
            try:
                response = complete(self._endpoint.sdk, body)
            except ERRORS as error:
                others = self._alternatives(request, tried[-1], complaint(error), limit)
                if not (another := next((each for each in others if each not in tried), None)):
                    return self._explain(error, request)
                tried.append(another)
            else:
                if len(tried) > 1:
                    self._habits[model].learn_dialect(tried[-1])
                return self._read(response, request, body["messages"][-1]["content"], limit)

    def max_tokens(self, request: Request) -> int:
        return self._limit(request, self._habits[self.model_for(request)].dialect)

    def most_output_tokens(self, request: Request) -> int:
        # Any model may turn out to think, and some servers bill that on top of the limit.
        has_room = self._thinking_tokens(request) or self._max_output_tokens
        return self.max_tokens(request) + (0 if has_room else output_limit.tokens_for_thinking(None))

    def parameters(self, request: Request, dialect: ServerDialect | None = None) -> dict[str, Any]:
        """Return the body of the request (default: in the dialect that its model has taken so far)."""
        model, prefix = self.model_for(request), self.prefix(request)
        dialect = dialect or self._habits[model].dialect
        system: object = prefix.text
        if "prompt_cache_options" in dialect.fields:
            system = [{"type": "text", "text": prefix.text, "prompt_cache_breakpoint": {"mode": "explicit"}}]
        optional = {
            "store": False,
            **dict.fromkeys(sorted(LIMIT_NAMES), self._limit(request, dialect)),
            "prompt_cache_key": digest([request.rubric.name, prefix.size]),
            "prompt_cache_options": {"mode": "explicit"},
            "provider": {"require_parameters": True},
        }
        if_set = {
            "reasoning_effort": self._effort(request),
            "temperature": self.identity.temperature,
            "response_format": self._response_format(request, dialect.format),
        }
        return {
            "model": model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": prompt.user_turn(request)}],
            **{name: value for name, value in optional.items() if name in dialect.fields},
            **{name: value for name, value in if_set.items() if value is not None},
        }

    def _effort(self, request: Request) -> str | None:
        """Return the effort to ask for. The setting is about `model`, and the deep model may take none."""
        return None if self.goes_to_deep_model(request) else self.identity.effort

    def _response_format(self, request: Request, format: AnswerFormat) -> dict[str, object] | None:
        whole = self.prefix(request).schema
        if not whole or format == "text":
            return None
        if format == "json":
            return {"type": "json_object"}
        shape = whole if isinstance(request, WritingRequest) else self._schema(request, format)[0]
        return {"type": "json_schema", "json_schema": {"name": "judgment", "strict": True, "schema": shape}}

    def _schema(self, request: Request, format: AnswerFormat) -> tuple[JsonSchema, int]:
        """Return the bounded schema and the tokens that an answer to it needs, worked out once for each question."""
        prefix = self.prefix(request)
        key = (id(prefix), format, *(trait.name for trait in request.traits))
        if key not in self._schemas:
            schema = bounded(prefix.schema or {}, format, request.rubric, request.traits)
            self._schemas[key] = schema, output_limit.tokens_for_answer(schema)
        return self._schemas[key]

    def _limit(self, request: Request, dialect: ServerDialect) -> int:
        if self._max_output_tokens:
            return self._max_output_tokens
        if isinstance(request, WritingRequest):
            limit = request.longest_answer
        elif request.wants_assessment:
            limit = output_limit.tokens_for_assessment(len(request.traits))
        else:
            limit = self._schema(request, "tight")[1]
        loose = 0 if dialect.format == "tight" else output_limit.TOKENS_FOR_A_LOOSE_ANSWER
        limit += self._thinking_tokens(request) or loose
        return min(limit, dialect.highest_limit or limit)

    def _thinking_tokens(self, request: Request) -> int:
        return self._habits[self.model_for(request)].thinking_tokens(self._effort(request))

    def _alternatives(self, request: Request, dialect: ServerDialect, said: str, limit: int) -> Iterator[ServerDialect]:
        """Yield the dialects to try after a rejection. One for length may be of the room that was left for thinking."""
        if not context_window.is_refusal_for_length(said):
            yield from dialect.alternatives(said, limit)
        elif (size := context_window.stated_size(said)) and self._thinking_tokens(request):
            prompt_tokens = context_window.likely_tokens(self.prefix(request).text)
            if 0 < (highest := (size - prompt_tokens) // 2) < limit:
                yield replace(dialect, highest_limit=highest)

    def _explain(self, error: Exception, request: Request) -> Answer:
        from traitgraph.judges.openai.client import ErrorInResponse
        from traitgraph.judges.openai.failures import complaint, explain

        answer = explain(error, len(prompt.user_turn(request).encode()))
        if isinstance(answer, Unavailable):
            return answer
        if isinstance(answer, Failed):
            self._note_context_size(request, context_window.stated_size(complaint(error)), answer)
        used = replies.tokens_used(error.response_body) if isinstance(error, ErrorInResponse) else None
        free = Receipt(model=self.model_for(request), cost_usd=0.0)
        return replace(answer, receipt=self.receipt(request, None, used) if used else free)

    def _read(self, response: object, request: Request, turn: str, limit: int) -> Answer:
        completion = replies.finished(response)
        if completion is None:
            return Unavailable(cause="the API's response was not a finished completion", maybe_billed=True)
        used = replies.tokens_used(response)
        receipt = self.receipt(request, completion.model, used)
        if used and (failed := self._lost_part_of_the_prompt(request, turn, completion, receipt)):
            return failed
        self._habits[self.model_for(request)].learn_from(
            completion, limit, self._effort(request), is_todays_limit=limit == self.max_tokens(request)
        )
        if completion.reached(limit) and self.max_tokens(request) > limit:
            cause = f"the model's thinking used up its {limit:,} tokens. It gets more from now on"
            return Failed(cause=cause, receipt=receipt, resend=True)
        return replies.read(completion, request, receipt, limit)

    def _lost_part_of_the_prompt(
        self, request: Request, turn: str, completion: replies.Completion, used: Receipt
    ) -> Failed | None:
        """Return a failure if the model did not have all of the prompt before it, up to the end of its answer."""
        from traitgraph.judges.openai.client import ollama_context_size

        model, read = self.model_for(request), used.input_tokens + used.cache_read_tokens + used.cache_write_tokens
        if completion.system_fingerprint == "fp_ollama" and model not in self._context_sizes:
            self._context_sizes[model] = ollama_context_size(self._endpoint.sdk, model)
        size = self._context_sizes.get(model) or inf
        if read >= size or context_window.was_cut(self.prefix(request).text, turn, read):
            cause = f"the server cut the prompt to {read:,} tokens. {context_window.HOW_TO_RAISE}"
            self._note_context_size(request, read, failed := Failed(cause=cause, receipt=used))
            return failed
        if read + used.output_tokens > size:
            cause = f"the server dropped a part of the prompt to fit the answer into {size:,} tokens"
            return Failed(cause=f"{cause}. {context_window.HOW_TO_RAISE}", receipt=used)
        return None

    def _note_context_size(self, request: Request, tokens: int | None, failure: Failed) -> None:
        """Have the next call stop the run if the rubric alone is over this size, as then no message can fit."""
        system = self.prefix(request).text
        if tokens and tokens < context_window.fewest_tokens(system):
            self._too_small[self.model_for(request), system] = failure.cause
