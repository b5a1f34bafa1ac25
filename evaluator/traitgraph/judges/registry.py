"""The kinds of judge that traitgraph can build by itself. A new kind is one more entry here."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from traitgraph.judges.claude.provider import ClaudeProvider
from traitgraph.judges.destination import Destination
from traitgraph.judges.offline import OfflineProvider
from traitgraph.judges.openai.provider import OpenAiProvider
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.settings import Environment, Settings

DEFAULT_KIND = ClaudeProvider.kind
"""What `auto` chooses when it can be called."""

MODEL_SETTINGS = ("model", "deep_model", "effort")
"""The parts of a judge's identity that are settings."""


class Provider(Protocol):
    """Builds the judges of one kind."""

    @property
    def kind(self) -> str:
        """The name that `--judge` takes, and that starts the fingerprints."""

    @property
    def obstacle(self) -> str | None:
        """Why no call could be made here, such as a missing key."""

    @property
    def destination(self) -> Destination | None:
        """Where calls would go, if they leave the process."""

    @property
    def models_share_a_server(self) -> bool:
        """Whether a server that has one of this kind's models can be expected to have the others."""

    @property
    def takes_temperature(self) -> bool:
        """Whether the setting `temperature` means anything to this kind."""

    def owns(self, model: str) -> bool:
        """Say whether a model's name is this kind's alone, and so must never be sent to another kind's server."""

    def identity(self, models: Mapping[str, str]) -> JudgeIdentity:
        """Return the identity with these of the `MODEL_SETTINGS`, and today's defaults for the rest."""

    def build(self, identity: JudgeIdentity) -> Judge:
        """Return a judge. Building one calls nobody and imports no SDK."""

    def can_repeat(self, identity: JudgeIdentity) -> bool:
        """Say whether a judge built today would stand in for this earlier one, as it would not with another prompt."""


def providers(
    settings: Settings, environment: Environment, client: Any = None, lessons: Path | None = None
) -> dict[str, Provider]:
    """Return every provider, by its kind. `lessons` is the folder for what their judges learn of servers."""
    registered: list[Provider] = [
        ClaudeProvider(settings, environment, client, lessons),
        OpenAiProvider(settings, environment, lessons),
        OfflineProvider(settings.filler_phrases),
    ]
    return {each.kind: each for each in registered}
