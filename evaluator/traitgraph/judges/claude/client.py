"""The SDK's client, with settings that no request could succeed under refused before one is sent."""

from typing import Any, cast

import anthropic
import httpx2
from pydantic_core import to_json

from traitgraph.judges.claude.clouds import Cloud
from traitgraph.judges.claude.connection import Connection
from traitgraph.judges.llm.transport import address_of, time_limit
from traitgraph.web_address import fits_a_header, is_web_address


def connect(given: Connection) -> anthropic.Anthropic:
    """Return the user's client or a new one, with our time limit and no retries of its own."""
    client: anthropic.Anthropic = given.client or _build(given)
    # Retries are the run's business: each must fit its budget, and some must slow it down.
    return client.with_options(max_retries=0, timeout=time_limit(given.timeout))


def create(given: Connection, body: dict[str, Any]) -> anthropic.types.Message:
    """Send one request as `messages.create` does, without its walks over the schema and the answer where that is safe.

    They take a seventh of a run's processor time. A cloud's client, or the user's own, may rewrite the body.
    """
    client = given.sdk
    if given.client or given.cloud:
        return cast(anthropic.types.Message, client.messages.create(**body))
    response = client.post(address_of(client.base_url, "v1/messages"), content=to_json(body), cast_to=httpx2.Response)
    return cast(anthropic.types.Message, response.json(object_hook=_Fields))


class _Fields(dict[str, Any]):
    """A JSON object that is read as the SDK's models are: by attribute, with `None` for what is absent."""

    __getattr__ = dict.get


def _build(given: Connection) -> anthropic.Anthropic:
    variable = given.cloud.address_variable if given.cloud else "ANTHROPIC_BASE_URL"
    bad_address = anthropic.AnthropicError(f"{variable} is not an address that starts with http:// or https://")
    try:
        client = _for_cloud(given.cloud) if given.cloud else _for_anthropic(given)
    except httpx2.InvalidURL:
        raise bad_address from None
    if not is_web_address(str(client.base_url)):
        raise bad_address
    return client


def _for_anthropic(given: Connection) -> anthropic.Anthropic:
    client = anthropic.Anthropic(
        api_key=given.api_key or None,
        auth_token=None if given.api_key else given.auth_token or None,
        base_url=given.base_url,
    )
    secret = (client.api_key or client.auth_token or "").strip()
    if not secret and client.credentials is None:
        raise anthropic.CredentialsError("there is no credential for the API (set ANTHROPIC_API_KEY)")
    if not fits_a_header(secret):
        raise anthropic.CredentialsError("the key holds a character that no key has (check ANTHROPIC_API_KEY)")
    return client


def _for_cloud(cloud: Cloud) -> anthropic.Anthropic:
    """Build a cloud's client, which finds its region, project and credentials in the environment."""
    try:
        client: anthropic.Anthropic = getattr(anthropic, cloud.client_class)()
    except ValueError as error:
        raise anthropic.AnthropicError(str(error)) from None
    if isinstance(client, anthropic.AnthropicVertex) and not client.project_id:
        raise anthropic.AnthropicError("Vertex needs a project (set ANTHROPIC_VERTEX_PROJECT_ID)")
    return client
