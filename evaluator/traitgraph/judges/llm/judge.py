"""The part of a judge that is the same for every language model, whoever serves it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from traitgraph.judges.capabilities import SHORTEST_CACHED, Estimator, ObservedUsage
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.estimates import TokenEstimator
from traitgraph.judges.llm.memory import FORGETFUL, ServerMemory
from traitgraph.judges.llm.prices import PriceList
from traitgraph.judges.llm.stand_ins import StandIns
from traitgraph.judges.protocol import Answer, Receipt, Request, WritingRequest
from traitgraph.rubric.fingerprint import JudgeIdentity

PLAIN_JSON_WARNING = "The server takes no schema for %s, so it is asked for plain JSON. Answers are checked as ever."

# What an API adds to a prompt by itself, generously.
_FRAMING_TOKENS = 1_000


class LlmJudge(ABC):
    """A judge that is sent the shared prompt, and is `Priced` and `Estimating` by its tokens."""

    shares_answers = True
    can_write = True

    def __init__(self, identity: JudgeIdentity, prices: PriceList, memory: ServerMemory = FORGETFUL) -> None:
        self.identity = identity
        self.prices = prices
        self._stand_ins = StandIns(memory)
        self._prefixes: dict[tuple[int, bool], prompt.Prefix] = {}

    @abstractmethod
    def judge(self, request: Request) -> Answer:
        """Make one call. Trouble is returned as an answer, and not raised."""

    @abstractmethod
    def max_tokens(self, request: Request) -> int:
        """Return the limit on the answer's length that the request is sent with."""

    def most_output_tokens(self, request: Request) -> int:
        """Return the most output that the call could be billed for."""
        return self.max_tokens(request)

    def model_for(self, request: Request) -> str:
        """Return the name of the model that answers this request."""
        return str(self.identity.deep_model if self.goes_to_deep_model(request) else self.identity.model)

    def goes_to_deep_model(self, request: Request) -> bool:
        """Say whether the deep model answers this request, and not the standard one."""
        return request.wants_assessment and request.tier == "deep"

    def prefix(self, request: Request) -> prompt.Prefix:
        """Return the request's system prompt and schema, which are worked out once for each rubric."""
        if isinstance(request, WritingRequest):
            size = len(request.instructions.encode()) + (len(json.dumps(request.schema)) if request.schema else 0)
            return prompt.Prefix(request.rubric, request.instructions, request.schema, size)
        key = (id(request.rubric), request.wants_assessment)
        if key not in self._prefixes:
            self._prefixes[key] = self.new_prefix(request)
        return self._prefixes[key]

    def new_prefix(self, request: Request) -> prompt.Prefix:
        """Work out a request's system prompt and schema."""
        return prompt.prefix_for(request)

    def shortest_cached(self, model: str) -> int:
        """Return the fewest tokens of prompt that the model's server caches."""
        return SHORTEST_CACHED

    def ceiling(self, request: Request, *, batch: bool = False) -> float | None:
        """Return the most that the call can cost, from its model or any that has answered in that one's place.

        No token is shorter than a byte, and no answer is over its limit.
        """
        asked, output = self.model_for(request), self.most_output_tokens(request)
        size = self.prefix(request).size + len(prompt.user_turn(request).encode()) + _FRAMING_TOKENS
        models = [asked, *(self.prices.priced_as(asked, each) for each in self._stand_ins.of(asked))]
        own, *others = (self.prices.most(model, size, output, batch=batch) for model in models)
        return None if own is None else max([own, *filter(None, others)])

    def receipt(self, request: Request, replied: object, used: Receipt | None, **terms: Any) -> Receipt:
        """Return a call's receipt, given the model that its reply names and the tokens, if the server counted them.

        `terms` are those of `PriceList.cost`.
        """
        asked = self.model_for(request)
        model = self._stand_ins.who_answered(asked, replied)
        cost = self.prices.cost(replace(used, model=self.prices.priced_as(asked, model)), **terms) if used else None
        return replace(used or Receipt(), model=model, asked_model=None if model == asked else asked, cost_usd=cost)

    def estimator(self, observed: Mapping[str, ObservedUsage]) -> Estimator:
        """Return an estimator for one run, given each model's recent usage."""
        return TokenEstimator(self, observed)
