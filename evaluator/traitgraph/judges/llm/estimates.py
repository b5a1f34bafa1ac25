"""What a set of calls is likely to cost, before any is made."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Protocol

from traitgraph.judges.capabilities import CostEstimate, ObservedUsage
from traitgraph.judges.llm.prices import PriceList
from traitgraph.judges.llm.prompt import Prefix
from traitgraph.judges.llm.sections import blocks
from traitgraph.judges.protocol import Receipt, Request, WritingRequest
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.material import VisibleParts, traits_beside

# Assumptions, used until a store has recorded usage of its own.
_BYTES_PER_TOKEN = 3.2
_OUTPUT_PER_CALL = 600
_OUTPUT_OF_INTENT = 200
_OUTPUT_PER_TRAIT = 110
_ASSESSMENT_TOKENS = 800
_ENOUGH_TRIES = 3


class Prompting(Protocol):
    """What an estimate needs to know of a judge."""

    identity: JudgeIdentity
    prices: PriceList

    def model_for(self, request: Request) -> str: ...

    def prefix(self, request: Request) -> Prefix: ...

    def shortest_cached(self, model: str) -> int: ...


class TokenEstimator:
    """Estimates one run's calls from the sizes of their prompts.

    The first call to each model is priced as writing the prompt cache, and the rest as reading it as often as the
    store's recent calls did.
    """

    def __init__(self, judge: Prompting, observed: Mapping[str, ObservedUsage]) -> None:
        self._judge = judge
        self._observed = observed
        self._warm: set[str] = set()
        # Over all models, since a cache is the server's, and a server may answer under another name than was asked.
        tries = sum(each.cache_tries for each in observed.values())
        hits = sum(each.cache_hits for each in observed.values())
        self._hit_rate = min(1.0, hits / tries) if tries >= _ENOUGH_TRIES else 1.0
        self._bills_writes = tries < _ENOUGH_TRIES or any(each.cache_writes for each in observed.values())
        self._last_cached: dict[tuple[str, VisibleParts], list[str]] = {}

    @property
    def from_usage(self) -> bool:
        return self._judge.identity.model in self._observed

    def estimate(self, request: Request) -> CostEstimate:
        if isinstance(request, WritingRequest):
            return self._writing(request)
        if not request.wants_assessment:
            return self._call(request)
        return self._call(request) + self._call(replace(request, assessment=" " * _ASSESSMENT_TOKENS * 3))

    def saving(self, request: Request) -> float | None:
        if len(request.traits) in (0, len(request.rubric.traits)):
            return None
        model = self._judge.model_for(request)
        more = self._output(request, len(traits_beside(request.rubric, request.traits[0]))) - self._output(
            request, len(request.traits)
        )
        return self._judge.prices.cost(Receipt(model=model, output_tokens=more))

    def _writing(self, request: WritingRequest) -> CostEstimate:
        model, size = self._judge.model_for(request), _tokens([request.instructions, request.text])
        usage, prices = Receipt(model=model, input_tokens=size, output_tokens=request.likely_answer), self._judge.prices
        return CostEstimate(1, prices.cost(usage), prices.batch_cost(usage), prices.batch_cost(usage))

    def _call(self, request: Request) -> CostEstimate:
        model, shown = self._judge.model_for(request), request.shown
        prefix = round(self._judge.prefix(request).size / _BYTES_PER_TOKEN)
        own = _tokens([shown.content, shown.prompt, shown.evidence, request.assessment]) + 50
        written = read = 0
        if request.view.parts:
            own, written, read = self._context_tokens(request)
        usage = partial(Receipt, model=model, output_tokens=self._output(request, len(request.traits)))
        hit = miss = usage(input_tokens=own + prefix + read + written)
        if prefix + read + written >= self._judge.shortest_cached(model):
            hit = usage(input_tokens=own, cache_read_tokens=prefix + read, cache_write_tokens=written)
            if self._bills_writes:
                miss = usage(input_tokens=own, cache_write_tokens=prefix + read + written)
        best, prices = hit if model in self._warm else miss, self._judge.prices
        self._warm.add(model)
        direct = prices.cost(best)
        if direct is not None and self._hit_rate < 1:
            direct = self._hit_rate * direct + (1 - self._hit_rate) * (prices.cost(miss) or 0.0)
        return CostEstimate(1, direct, prices.batch_cost(best), prices.batch_cost(miss))

    def _context_tokens(self, request: Request) -> tuple[int, int, int]:
        """Return a user turn's fresh, written and read tokens. It reads what it shares with the last of its view."""
        parts, key = blocks(request), (self._judge.model_for(request), request.view)
        cached = parts[: max((at + 1 for at, each in enumerate(parts) if each.ends_prefix), default=0)]
        texts = [each.text for each in cached]
        pairs = zip(texts, self._last_cached.get(key, ()), strict=False)
        read = _tokens(text for text, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        self._last_cached[key] = texts
        return _tokens(each.text for each in parts[len(cached) :]), _tokens(texts) - read, read

    def _output(self, request: Request, traits: int) -> int:
        seen, intent = self._observed.get(self._judge.model_for(request)), request.rubric.intent
        return round(_assumed(traits, intent) * (seen.output_tokens / _assumed(seen.traits, intent) if seen else 1))


def _assumed(traits: float, intent: bool) -> float:
    return _OUTPUT_PER_CALL - (0 if intent else _OUTPUT_OF_INTENT) + _OUTPUT_PER_TRAIT * traits


def _tokens(texts: Iterable[str | None]) -> int:
    return round(sum(len(text.encode()) for text in texts if text) / _BYTES_PER_TOKEN)
