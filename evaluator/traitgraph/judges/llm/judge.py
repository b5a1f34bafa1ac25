"""The part of a judge that is the same for every language model, whoever serves it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping

from traitgraph.judges.capabilities import SHORTEST_CACHED, Estimator, ObservedUsage
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.estimates import TokenEstimator
from traitgraph.judges.llm.prices import PriceList
from traitgraph.judges.protocol import Answer, Request, WritingRequest
from traitgraph.rubric.fingerprint import JudgeIdentity

# What an API adds to a prompt by itself, generously.
_FRAMING_TOKENS = 1_000


class LlmJudge(ABC):
    """A judge that is sent the shared prompt, and is `Priced` and `Estimating` by its tokens."""

    shares_answers = True
    can_write = True

    def __init__(self, identity: JudgeIdentity, prices: PriceList) -> None:
        self.identity = identity
        self.prices = prices
        self._prefixes: dict[tuple[int, bool], prompt.Prefix] = {}

    @abstractmethod
    def judge(self, request: Request) -> Answer:
        """Make one call. Trouble is returned as an answer, and not raised."""

    @abstractmethod
    def max_tokens(self, request: Request) -> int:
        """Return the limit on the answer's length that the request is sent with."""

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
        """Return the most that the call can cost: no token is shorter than a byte, and no answer is over its limit."""
        size = self.prefix(request).size + len(prompt.user_turn(request).encode()) + _FRAMING_TOKENS
        return self.prices.most(self.model_for(request), size, self.max_tokens(request), batch=batch)

    def estimator(self, observed: Mapping[str, ObservedUsage]) -> Estimator:
        """Return an estimator for one run, given each model's recent usage."""
        return TokenEstimator(self, observed)
