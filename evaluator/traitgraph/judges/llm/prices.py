"""What a model's tokens cost: the user's own price, else the bundled list of `genai-prices`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from traitgraph.judges.protocol import Receipt
from traitgraph.settings import OwnPrice

# Too new for genai-prices, and announced at the price of the model before.
_PRICED_AS = {"claude-sonnet-5-6": "claude-sonnet-5-5", "claude-opus-5-6": "claude-opus-5-5"}
_MILLION = 10**6
_BATCH_SHARE = 0.5
_REGIONAL_FACTOR = 1.1
# Writing to the cache costs 1.25 times the input price for five minutes, and twice that price for an hour.
_HOUR_FACTOR = 2 / 1.25
# Some models charge more for a long prompt, from a round number of tokens on.
_BAND = 50_000


@dataclass(frozen=True, kw_only=True)
class Price:
    """A model's price, in US dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float


def own_prices(given: Mapping[str, OwnPrice]) -> dict[str, Price]:
    """Return the prices in the user's settings, with the input price wherever a cache price is left out."""
    return {
        model: Price(
            input=own.input,
            output=own.output,
            cache_read=own.input if own.cache_read is None else own.cache_read,
            cache_write=own.input if own.cache_write is None else own.cache_write,
        )
        for model, own in given.items()
    }


class PriceList:
    """The prices of a judge's models. `sellers` are providers' ids in `genai-prices`, and are asked in order."""

    def __init__(
        self, own: Mapping[str, Price], *sellers: str, sells_batches: bool = True, regional: bool | None = False
    ) -> None:
        """`regional` says whether calls are kept to one region, which costs more. With `None`, each reply tells."""
        self._sellers = sellers
        self._sells_batches = sells_batches
        self._own = own
        self._regional = regional

    def cost(
        self, usage: Receipt, *, batch: bool = False, written_for_an_hour: int = 0, regional: bool = False
    ) -> float | None:
        """Return what these tokens cost in dollars, or `None` for a model with no known price.

        `written_for_an_hour` are those of the cache writes that last that long, and cost more.
        """
        model = usage.model or ""
        prompt = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        price = self._own.get(model) or self._list_price(model, prompt)
        if price is None or (batch and not self._sells_batches):
            return None
        total = (
            usage.input_tokens * price.input
            + usage.cache_read_tokens * price.cache_read
            + usage.cache_write_tokens * price.cache_write
            + written_for_an_hour * price.cache_write * (_HOUR_FACTOR - 1)
            + usage.output_tokens * price.output
        )
        if (regional if self._regional is None else self._regional) and model not in self._own:
            total *= _REGIONAL_FACTOR
        return total / _MILLION * (_BATCH_SHARE if batch else 1)

    def priced_as(self, asked: str, answered: str) -> str:
        """Return the model whose price holds when one answers for another. The user's price for an alias stands."""
        if answered in self._own or asked not in self._own:
            return answered
        return answered if self._list_price(asked) and self._list_price(answered) else asked

    def batch_cost(self, usage: Receipt) -> float | None:
        """Return what these tokens would cost in a batch, whose cache writes last an hour."""
        return self.cost(usage, batch=True, written_for_an_hour=usage.cache_write_tokens)

    def most(self, model: str, prompt: int, output: int, *, batch: bool = False) -> float | None:
        """Return the cost if the whole prompt is billed at its dearest rate. With a user's own prices, any can be."""
        usages = (
            Receipt(model=model, output_tokens=output, input_tokens=prompt),
            Receipt(model=model, output_tokens=output, cache_write_tokens=prompt),
            Receipt(model=model, output_tokens=output, cache_read_tokens=prompt),
        )
        costs = (
            self.cost(usage, batch=batch, written_for_an_hour=usage.cache_write_tokens * batch, regional=True)
            for usage in usages
        )
        return max((cost for cost in costs if cost is not None), default=None)

    def _list_price(self, model: str, prompt: int = 0) -> Price | None:
        for seller in self._sellers:
            if price := _listed(seller, model, max(prompt - 1, 0) // _BAND):
                return price
        return None


@cache
def _listed(seller: str, model: str, band: int) -> Price | None:
    """Look up a model's rates. Once only: pricing each call through the library costs more CPU than the call."""
    from genai_prices import Usage, calc_price

    tokens = (band + 1) * _BAND
    for new, older in _PRICED_AS.items():
        model = model.replace(new, older)

    def dollars(**more: int) -> float:
        usage = Usage(input_tokens=tokens, **more)
        return float(calc_price(usage, model, provider_id=seller).total_price)

    try:
        fresh = dollars()
    except LookupError:
        return None
    rates = (
        fresh,
        dollars(output_tokens=tokens) - fresh,
        dollars(cache_read_tokens=tokens),
        dollars(cache_write_tokens=tokens),
    )
    input_, output, read, write = (round(rate / tokens * _MILLION, 6) for rate in rates)
    return Price(input=input_, output=output, cache_read=read, cache_write=write)
