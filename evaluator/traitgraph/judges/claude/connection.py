"""How to reach Claude."""

from dataclasses import dataclass, field
from typing import Any

from traitgraph.judges.claude.clouds import Cloud


@dataclass(frozen=True, kw_only=True)
class Connection:
    """How to reach the API. With neither key nor token, the SDK looks for a profile or a federated identity."""

    api_key: str | None = field(default=None, repr=False)
    auth_token: str | None = field(default=None, repr=False)
    base_url: str | None = None
    timeout: float = 600
    client: Any = None
    """A ready-made client, such as `AnthropicBedrock`."""
    cloud: Cloud | None = None
