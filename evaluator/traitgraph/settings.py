"""Every setting, read in one place. Arguments beat the environment, which beats `traitgraph.toml`."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, PrivateAttr, SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from traitgraph.errors import InputError, did_you_mean

FILE = "traitgraph.toml"
HOME = ".traitgraph"

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Period = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class OwnPrice(BaseModel):
    """A model's price as the user gives it, in US dollars per million tokens.

    A cache price that is left out is the input price.
    """

    model_config = ConfigDict(extra="forbid")

    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None


class WatchSettings(BaseModel):
    """The `[watch]` table. What it leaves out is as the store remembers it."""

    model_config = ConfigDict(extra="forbid")

    sample: str | float | None = None
    daily_budget: float | None = Field(default=None, ge=0)
    by: str | None = None
    write_back: bool = False
    quiet_minutes: Amount = 30.0


class Settings(BaseSettings):
    """What `traitgraph.toml` may hold. Each is also `TRAITGRAPH_<NAME>` in the environment."""

    model_config = SettingsConfigDict(env_prefix="TRAITGRAPH_", env_ignore_empty=True, extra="forbid")

    rubric: str | None = None
    judge: Literal["auto", "claude", "openai", "offline", "none"] = "auto"
    cloud: Literal["bedrock", "vertex"] | None = None
    model: str | None = None
    deep_model: str | None = None
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_output_tokens: int | None = Field(default=None, ge=1)
    tier: Literal["auto", "standard", "deep"] = "auto"
    concurrency: int = Field(default=16, ge=1, le=512)
    max_cost: Amount | None = None
    confirm_above: Amount = 5.0
    timeout: Period = 600.0
    patience: Period = 120.0
    prices: dict[str, OwnPrice] = {}
    filler_phrases: list[str] = []
    idle_minutes: Period = 30.0
    check: dict[str, Any] = {}
    watch: WatchSettings = WatchSettings()

    _layers: list[Mapping[str, Any]] = PrivateAttr(default_factory=list)

    @property
    def layers(self) -> Sequence[Mapping[str, Any]]:
        """What each source of the settings said, highest rank first: the arguments, the environment, the file."""
        return self._layers or [self.model_dump()]


class Environment(BaseSettings):
    """Credentials, addresses and folders. A project's file may come from a stranger, so it cannot set these."""

    model_config = SettingsConfigDict(env_ignore_empty=True)

    traitgraph_home: Path | None = None
    traitgraph_cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("traitgraph"))
    traitgraph_maven_mirror: str | None = None
    traitgraph_java_options: str = ""
    traitgraph_allow_code: bool = False
    traitgraph_target_key: SecretStr | None = None
    traitgraph_control_key: SecretStr | None = None
    ca_bundle: str | None = Field(
        default=None, validation_alias=AliasChoices("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
    )
    neo4j_uri: str | None = None
    neo4j_username: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_database: str | None = None
    anthropic_api_key: SecretStr | None = None
    anthropic_auth_token: SecretStr | None = None
    anthropic_base_url: str | None = None
    anthropic_profile: str | None = None
    anthropic_federation_rule_id: str | None = None
    anthropic_config_dir: Path | None = None
    anthropic_vertex_project_id: str | None = None
    cloud_ml_region: str | None = None
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None
    phoenix_collector_endpoint: str | None = None
    phoenix_api_key: SecretStr | None = None
    langfuse_base_url: str | None = Field(
        default=None, validation_alias=AliasChoices("LANGFUSE_BASE_URL", "LANGFUSE_HOST")
    )
    langfuse_public_key: SecretStr | None = None
    langfuse_secret_key: SecretStr | None = None
    mlflow_tracking_uri: str | None = None
    mlflow_tracking_token: SecretStr | None = None
    mlflow_tracking_username: str | None = None
    mlflow_tracking_password: SecretStr | None = None
    traitgraph_webhook_url: SecretStr | None = None
    claude_config_dir: Path = Field(default_factory=lambda: Path.home() / ".claude")

    @property
    def has_credential(self) -> bool:
        """Whether the Anthropic SDK would find one, worked out without the seconds that importing it takes."""
        windows = Path(os.environ["APPDATA"], "Anthropic") if "APPDATA" in os.environ else None
        folder = self.anthropic_config_dir or windows or Path.home() / ".config" / "anthropic"
        named = (self.anthropic_api_key, self.anthropic_auth_token, self.anthropic_profile)
        on_disk = (folder / "active_config", folder / "configs" / "default.json")
        return any(named) or bool(self.anthropic_federation_rule_id) or any(file.is_file() for file in on_disk)


def revealed(secret: SecretStr | None) -> str | None:
    """Return a key or password as text, without the white space that pasting leaves around it."""
    return secret.get_secret_value().strip() if secret else None


def find_root(start: Path) -> Path:
    """Return the nearest folder, from `start` upwards, that has a store or a settings file, else `start`."""
    start = start.resolve()
    return next((at for at in (start, *start.parents) if (at / HOME).is_dir() or (at / FILE).is_file()), start)


def load_settings(root: Path, arguments: Mapping[str, object]) -> Settings:
    """Return the settings from the arguments, the environment and the project's file, in that order of rank."""
    from_file = _read(root / FILE)
    given = {name: value for name, value in arguments.items() if value is not None}

    class Layered(Settings):
        def model_post_init(self, _context: object) -> None:
            self._layers = [given, EnvSettingsSource(Settings)(), from_file]

        @classmethod
        def settings_customise_sources(
            cls, settings_cls: type[BaseSettings], *_: PydanticBaseSettingsSource, **sources: PydanticBaseSettingsSource
        ) -> tuple[Any, ...]:
            return sources["init_settings"], sources["env_settings"], lambda: from_file

    try:
        return Layered(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        name, variable = str(problem["loc"][0]), f"TRAITGRAPH_{str(problem['loc'][0]).upper()}"
        origin = "" if name in given else f"{variable}: " if os.environ.get(variable) else f"{root / FILE}: "
        setting = ".".join(map(str, problem["loc"]))
        raise InputError(f"{origin}{setting} = {problem['input']!r} will not do. {problem['msg']}.") from error
    except ValueError as error:
        raise InputError(f"a TRAITGRAPH_ variable that holds a list or a table must be JSON: {error}") from error


def _read(file: Path) -> dict[str, Any]:
    if not file.is_file():
        return {}
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}") from error
    for name in values:
        if name not in Settings.model_fields:
            raise InputError(f'{file}: there is no setting "{name}".{did_you_mean(name, Settings.model_fields)}')
    if isinstance(rubric := values.get("rubric"), str) and (_has_path_form(rubric) or (file.parent / rubric).exists()):
        values["rubric"] = str(file.parent / rubric)
    return values


def _has_path_form(rubric: str) -> bool:
    return not rubric.isidentifier()
