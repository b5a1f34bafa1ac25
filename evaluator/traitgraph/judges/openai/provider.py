"""Builds the OpenAI-compatible judge from the user's settings and environment."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from traitgraph.errors import InputError
from traitgraph.judges.destination import Destination, destination_at
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.memory import ServerMemory
from traitgraph.judges.llm.prices import own_prices
from traitgraph.judges.openai.endpoint import OPENAI_URL, Endpoint
from traitgraph.judges.openai.judge import OpenAiJudge
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.settings import Environment, Settings, revealed


class OpenAiProvider:
    """The registry's entry for every server of chat completions. It has no default model."""

    kind = "openai"
    models_share_a_server = False
    takes_temperature = True

    def __init__(self, settings: Settings, environment: Environment, lessons: Path | None = None) -> None:
        self._lessons = lessons
        self._settings = settings
        self._environment = environment
        # One for all of a project's commands, which so share the SDK's client.
        self._endpoint = Endpoint(
            base_url=(environment.openai_base_url or OPENAI_URL).strip(),
            api_key=revealed(environment.openai_api_key),
            timeout=settings.timeout,
        )

    @property
    def obstacle(self) -> str | None:
        if self._environment.openai_api_key or self._environment.openai_base_url:
            return None
        return "the openai judge has no server. Set OPENAI_BASE_URL to yours, or OPENAI_API_KEY to use OpenAI's."

    @property
    def destination(self) -> Destination | None:
        return destination_at(self._environment.openai_base_url, OPENAI_URL, "OPENAI_BASE_URL")

    def owns(self, model: str) -> bool:
        return False

    def identity(self, models: Mapping[str, Any]) -> JudgeIdentity:
        return JudgeIdentity(kind=self.kind, **{"version": prompt.VERSION, **models})

    def build(self, identity: JudgeIdentity) -> Judge:
        if not identity.model:
            raise InputError("the openai judge has no default model. Pass --model NAME, as your server names it.")
        prices, memory = own_prices(self._settings.prices), ServerMemory(self._lessons, self._endpoint.base_url)
        return OpenAiJudge(identity, self._endpoint, prices, self._settings.max_output_tokens, memory)

    def can_repeat(self, identity: JudgeIdentity) -> bool:
        return identity.version == prompt.VERSION
