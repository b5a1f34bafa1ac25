"""How to reach Claude."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from traitgraph.judges.claude.clouds import Cloud

if TYPE_CHECKING:
    import anthropic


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
    region: str | None = None
    """Vertex's."""

    @cached_property
    def sdk(self) -> "anthropic.Anthropic":
        """The SDK's client. It is built on first use, as the SDK takes seconds to import."""
        from traitgraph.judges.claude.client import connect

        return connect(self)

    @property
    def is_regional(self) -> bool | None:
        """Whether calls cost more than the list says, or `None` if each reply tells. Bedrock lists its regions' ids."""
        if self.cloud is None:
            return None
        return self.cloud.name == "vertex" and self.region not in (None, "global")
