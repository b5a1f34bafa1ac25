"""Builds the Claude judge from the user's settings and credentials."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from traitgraph.judges.claude import judge as claude
from traitgraph.judges.llm.prices import own_prices
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.settings import Environment, Settings, revealed


class ClaudeProvider:
    """Claude's entry in the registry. `client` is a ready-made one of the SDK's, which needs no credential from us."""

    kind = claude.KIND

    def __init__(self, settings: Settings, environment: Environment, client: Any = None) -> None:
        self._settings = settings
        self._environment = environment
        self._client = client

    @property
    def obstacle(self) -> str | None:
        if self._client is not None or self._environment.has_credential:
            return None
        return "the Claude judge has no credential. Set ANTHROPIC_API_KEY, or pass --judge offline."

    def identity(self, models: Mapping[str, str]) -> JudgeIdentity:
        return replace(claude.DEFAULT, **models)

    def build(self, identity: JudgeIdentity) -> Judge:
        connection = claude.Connection(
            api_key=revealed(self._environment.anthropic_api_key),
            auth_token=revealed(self._environment.anthropic_auth_token),
            base_url=self._environment.anthropic_base_url,
            timeout=self._settings.timeout,
            client=self._client,
        )
        return claude.ClaudeJudge(identity, connection, own_prices(self._settings.prices))

    def can_repeat(self, identity: JudgeIdentity) -> bool:
        return identity.version == claude.DEFAULT.version
