"""The SDK's client, with settings that no request could succeed under refused before one is sent."""

import openai

from traitgraph.judges.llm.transport import fits_a_header, is_web_address, time_limit
from traitgraph.judges.openai.endpoint import Endpoint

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
