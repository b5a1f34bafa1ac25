"""The SDK's client: building one, and sending a request with it."""

from collections.abc import Mapping

import openai
from pydantic_core import to_json

from traitgraph.judges.llm.transport import time_limit
from traitgraph.judges.openai.endpoint import Endpoint
from traitgraph.web_address import fits_a_header, is_web_address

# The SDK insists on a key. A server that needs none ignores it.
_NO_KEY = "no-key"


def connect(endpoint: Endpoint) -> openai.OpenAI:
    """Return a client with our time limit and no retries of its own, since each retry must fit the run's budget."""
    if not is_web_address(endpoint.base_url):
        raise openai.OpenAIError("OPENAI_BASE_URL is not an address that starts with http:// or https://")
    if not fits_a_header(endpoint.api_key or ""):
        raise openai.OpenAIError("the key holds a character that no key has (check OPENAI_API_KEY)")
    return openai.OpenAI(
        api_key=endpoint.api_key or _NO_KEY,
        base_url=endpoint.base_url,
        max_retries=0,
        timeout=time_limit(endpoint.timeout),
    )


def complete(client: openai.OpenAI, body: Mapping[str, object]) -> object:
    """Send one request, and return the response's JSON as plain values.

    `chat.completions.create` would double the processor time, by walking and encoding the rubric and schema in Python.
    """
    # Left open, the choice of credential would allow OPENAI_ADMIN_KEY.
    options: openai.RequestOptions = {"security": {"bearer_auth": True}}
    return client.post("/chat/completions", content=to_json(body), cast_to=object, options=options)
