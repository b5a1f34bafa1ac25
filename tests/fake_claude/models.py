"""What each model accepts and costs. Written out, so that the bill does not come from the price list under test."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Model:
    rates: tuple[float, float, float, float, float]
    """Dollars per million tokens: input, output, 5-minute write, 1-hour write, cache read."""
    thinking: tuple[str, ...] = ("adaptive",)
    thinks_unasked: bool = True
    effort: bool = True
    forced_tools: bool = False
    prefill: bool = False
    min_cached: int = 512
    context: int = 1_000_000
    long_prompt_factor: int = 1


_SONNET = Model(rates=(2, 10, 2.5, 4, 0.1))
_OPUS = Model(rates=(4, 20, 5, 8, 0.2))
_OPTIONAL = ("adaptive", "disabled")
_HAIKU_4_5 = Model(
    rates=(1, 5, 1.25, 2, 0.1),
    thinking=("enabled", "disabled"),
    thinks_unasked=False,
    effort=False,
    forced_tools=True,
    prefill=True,
    min_cached=4096,
    context=200_000,
)

MODELS = {
    "claude-sonnet-5-6": _SONNET,
    "claude-sonnet-5-5": replace(_SONNET, thinking=("adaptive", "between_tools")),
    "claude-sonnet-5": Model(rates=(2, 10, 2.5, 4, 0.2), thinking=_OPTIONAL, forced_tools=True, min_cached=1024),
    "claude-opus-5-6": _OPUS,
    "claude-opus-5-5": _OPUS,
    "claude-opus-5": Model(rates=(5, 25, 6.25, 10, 0.5), thinking=_OPTIONAL, forced_tools=True),
    "claude-haiku-5-5": Model(
        rates=(0.1, 0.5, 0.125, 0.2, 0.01), thinking=_OPTIONAL, forced_tools=True, long_prompt_factor=5
    ),
    "claude-haiku-4-5": _HAIKU_4_5,
    "claude-haiku-4-5-20251001": _HAIKU_4_5,
}
UNLISTED = Model(rates=(0, 0, 0, 0, 0))
"""For the names in `FakeClaude.extra_models`."""


def tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) * 10 // 33)


def cost(model: Model, usage: dict, *, batch: bool) -> float:
    writes = usage["cache_creation"]
    fresh, read = usage["input_tokens"], usage["cache_read_input_tokens"]
    short, long = writes["ephemeral_5m_input_tokens"], writes["ephemeral_1h_input_tokens"]
    counts = (fresh, usage["output_tokens"], short, long, read)
    dollars = sum(count * rate for count, rate in zip(counts, model.rates, strict=True)) / 10**6
    if fresh + short + long + read > 100_000:
        dollars *= model.long_prompt_factor
    return dollars / 2 if batch else dollars
