"""What a set of calls is likely to cost, before any is made."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Protocol

from traitgraph.judges.capabilities import CostEstimate, ObservedUsage
from traitgraph.judges.llm.prices import PriceList
from traitgraph.judges.llm.prompt import Prefix
from traitgraph.judges.protocol import Receipt, Request
from traitgraph.rubric.fingerprint import JudgeIdentity

# Assumptions, used until a store has recorded usage of its own.
_BYTES_PER_TOKEN = 3.2
_OUTPUT_PER_CALL = 600
_OUTPUT_PER_TRAIT = 110
_ASSESSMENT_TOKENS = 800


class Prompting(Protocol):
    """What an estimate needs to know of a judge."""

    identity: JudgeIdentity
    prices: PriceList

    def model_for(self, request: Request) -> str: ...

    def prefix(self, request: Request) -> Prefix: ...


class TokenEstimator:
    """Estimates one run's calls from the sizes of their prompts.

    The first call to each model is priced as writing the prompt cache, and the rest as reading it.
    """

    def __init__(self, judge: Prompting, observed: Mapping[str, ObservedUsage]) -> None:
        self._judge = judge
        self._observed = observed
        self._warm: set[str] = set()

    @property
    def from_usage(self) -> bool:
        return self._judge.identity.model in self._observed

    def estimate(self, request: Request) -> CostEstimate:
        if not request.wants_assessment:
            return self._call(request)
        return self._call(request) + self._call(replace(request, assessment=" " * _ASSESSMENT_TOKENS * 3))

    def saving(self, request: Request) -> float | None:
        model = self._judge.model_for(request)
        more = self._output(model, len(request.rubric.traits)) - self._output(model, len(request.traits))
        return self._judge.prices.cost(Receipt(model=model, output_tokens=more))

    def _call(self, request: Request) -> CostEstimate:
        model, message = self._judge.model_for(request), request.message
        evidence = message.evidence if any(trait.evidence for trait in request.traits) else None
        prefix = round(self._judge.prefix(request).size / _BYTES_PER_TOKEN)
        usage = Receipt(
            model=model,
            input_tokens=_tokens([message.content, message.prompt, evidence, request.assessment]) + 50,
            output_tokens=self._output(model, len(request.traits)),
        )
        hit, miss = replace(usage, cache_read_tokens=prefix), replace(usage, cache_write_tokens=prefix)
        likely = hit if model in self._warm else miss
        self._warm.add(model)
        cost = self._judge.prices.cost
        return CostEstimate(1, cost(likely), cost(likely, batch=True), cost(miss, batch=True))

    def _output(self, model: str, traits: int) -> int:
        seen = self._observed.get(model)
        return round(_assumed(traits) * (seen.output_tokens / _assumed(seen.traits) if seen else 1))


def _assumed(traits: float) -> float:
    return _OUTPUT_PER_CALL + _OUTPUT_PER_TRAIT * traits


def _tokens(texts: Iterable[str | None]) -> int:
    return round(sum(len(text.encode()) for text in texts if text) / _BYTES_PER_TOKEN)
