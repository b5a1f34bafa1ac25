"""The clouds that sell Claude, and how each differs from Anthropic's own API."""

from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True, kw_only=True)
class Cloud:
    """One cloud. Its `name` is also the value of the `cloud` setting, and the extra that installs its `library`."""

    name: str
    client_class: str
    library: str
    credentials: str
    """What to check when the cloud does not let the user in."""
    address_variable: str
    model_prefix: str = ""

    def model_id(self, model: str) -> str:
        """Return the cloud's id for one of Anthropic's model names. An id of the cloud's own is left as it is."""
        return self.model_prefix + model if model.startswith("claude-") else model

    @property
    def is_installed(self) -> bool:
        """Whether the library that signs in to this cloud is there."""
        try:
            return find_spec(self.library) is not None
        except ImportError:
            return False

    @property
    def how_to_install(self) -> str:
        """A sentence that names the missing extra."""
        return (
            f"Claude on {self.name.title()} needs the extra traitgraph[{self.name}]. "
            f"Install it with: pip install 'anthropic[{self.name}]'"
        )


CLOUDS = {
    "bedrock": Cloud(
        name="bedrock",
        client_class="AnthropicBedrock",
        library="boto3",
        credentials="your AWS credentials: AWS_PROFILE, AWS_ACCESS_KEY_ID or AWS_BEARER_TOKEN_BEDROCK",
        address_variable="ANTHROPIC_BEDROCK_BASE_URL",
        model_prefix="global.anthropic.",
    ),
    "vertex": Cloud(
        name="vertex",
        client_class="AnthropicVertex",
        library="google.auth",
        credentials="your Google credentials: GOOGLE_APPLICATION_CREDENTIALS or gcloud auth application-default login",
        address_variable="ANTHROPIC_VERTEX_BASE_URL",
    ),
}


def cloud_of(client: object) -> Cloud | None:
    """Return the cloud that a ready-made client calls, if any. This goes by class names, so it imports no SDK."""
    classes = {each.__name__ for each in type(client).__mro__}
    return next((cloud for cloud in CLOUDS.values() if cloud.client_class in classes), None)
