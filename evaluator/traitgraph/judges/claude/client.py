"""The SDK's client, with settings that no request could succeed under refused before one is sent."""

from typing import TYPE_CHECKING

import anthropic
import httpx2

if TYPE_CHECKING:
    from traitgraph.judges.claude.judge import Connection

_BAD_URL = "ANTHROPIC_BASE_URL is not an address that starts with http:// or https://"


def connect(given: "Connection") -> anthropic.Anthropic:
    """Return the user's client or a new one, with our time limit and no retries of its own."""
    client: anthropic.Anthropic = given.client or _build(given)
    # Retries are the run's business: each must fit its budget, and some must slow it down.
    timeout = anthropic.Timeout(given.timeout, connect=min(given.timeout, 10))
    return client.with_options(max_retries=0, timeout=timeout)


def _build(given: "Connection") -> anthropic.Anthropic:
    try:
        client = anthropic.Anthropic(
            api_key=given.api_key or None,
            auth_token=None if given.api_key else given.auth_token or None,
            base_url=given.base_url,
        )
    except httpx2.InvalidURL:
        raise anthropic.AnthropicError(_BAD_URL) from None
    if client.base_url.scheme not in ("http", "https") or not client.base_url.host:
        raise anthropic.AnthropicError(_BAD_URL)
    secret = (client.api_key or client.auth_token or "").strip()
    if not secret and client.credentials is None:
        raise anthropic.CredentialsError("there is no credential for the API (set ANTHROPIC_API_KEY)")
    if not (secret.isascii() and secret.isprintable()):
        raise anthropic.CredentialsError("the key holds a character that no key has (check ANTHROPIC_API_KEY)")
    return client
