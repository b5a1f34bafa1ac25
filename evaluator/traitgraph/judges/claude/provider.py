"""Builds the Claude judge from the user's settings and credentials."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from traitgraph.judges.claude import judge as claude
from traitgraph.judges.claude.batches import ClaudeJudge
from traitgraph.judges.claude.clouds import CLOUDS, cloud_of
from traitgraph.judges.claude.connection import Connection
from traitgraph.judges.destination import Destination, destination_at
from traitgraph.judges.llm.memory import ServerMemory
from traitgraph.judges.llm.prices import own_prices
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.settings import Environment, Settings, revealed

_ANTHROPIC_URL = "https://api.anthropic.com"
# As Anthropic, Vertex and Bedrock spell them. A name like `anthropic/claude-...` is a reseller's own.
_MODEL_NAME = re.compile(r"(([\w-]+\.)?anthropic\.)?claude-", re.IGNORECASE)


class ClaudeProvider:
    """Claude's entry in the registry. `client` is a ready-made one of the SDK's, which needs no credential from us."""

    kind = claude.KIND
    models_share_a_server = True
    takes_temperature = False

    def __init__(
        self, settings: Settings, environment: Environment, client: Any = None, lessons: Path | None = None
    ) -> None:
        self._lessons = lessons
        self._settings = settings
        self._environment = environment
        self._client = client
        self._cloud = CLOUDS.get(settings.cloud or "") if client is None else cloud_of(client)

    @property
    def obstacle(self) -> str | None:
        if self._client is None and self._cloud:
            return None if self._cloud.is_installed else self._cloud.how_to_install
        if self._client is not None or self._environment.has_credential:
            return None
        return (
            "the Claude judge has no credential. Set ANTHROPIC_API_KEY, or pass --cloud bedrock or vertex, "
            "--judge openai for a local or OpenAI-compatible model, or --judge offline."
        )

    @property
    def destination(self) -> Destination | None:
        if self._cloud:
            return Destination(host=self._cloud.name)
        if self._client is not None:
            return destination_at(str(self._client.base_url), _ANTHROPIC_URL, None)
        return destination_at(self._environment.anthropic_base_url, _ANTHROPIC_URL, "ANTHROPIC_BASE_URL")

    def owns(self, model: str) -> bool:
        return bool(_MODEL_NAME.match(model))

    def identity(self, models: Mapping[str, Any]) -> JudgeIdentity:
        return replace(claude.DEFAULT, **models)

    @cached_property
    def _connection(self) -> Connection:
        """One for all of a project's commands, which so share the SDK's client."""
        return Connection(
            api_key=revealed(self._environment.anthropic_api_key),
            auth_token=revealed(self._environment.anthropic_auth_token),
            base_url=self._environment.anthropic_base_url,
            timeout=self._settings.timeout,
            client=self._client,
            cloud=self._cloud,
            region=getattr(self._client, "region", self._environment.cloud_ml_region),
        )

    def build(self, identity: JudgeIdentity) -> Judge:
        # On Vertex, it is a project's policy that allows a schema or not.
        project = getattr(self._client, "project_id", self._environment.anthropic_vertex_project_id)
        memory = ServerMemory(self._lessons, f"{self.destination and self.destination.host} {project}")
        judge = claude.DirectClaudeJudge if self._cloud else ClaudeJudge
        prices = own_prices(self._settings.prices)
        return judge(identity, self._connection, prices, self._settings.max_output_tokens, memory)

    def can_repeat(self, identity: JudgeIdentity) -> bool:
        return identity.version == claude.DEFAULT.version
