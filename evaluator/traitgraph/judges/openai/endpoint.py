"""Where calls go, and what the address says about who answers them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """A server of chat completions. One that runs locally usually needs no key."""

    base_url: str = OPENAI_URL
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 600

    @cached_property
    def sdk(self) -> "openai.OpenAI":
        """The SDK's client. It is built on first use, as the SDK is slow to import."""
        from traitgraph.judges.openai.client import connect

        return connect(self)

    @cached_property
    def seller(self) -> str | None:
        """The id in `genai-prices` of the company at this address. A server of the user's own has none."""
        from genai_prices.data import providers

        return next((each.id for each in providers if re.match(each.api_pattern, self.base_url)), None)
