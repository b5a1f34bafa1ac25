"""The SDK's client: building one, and sending a request with it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any, cast

import httpx2
import openai
from pydantic_core import to_json

from traitgraph.judges.llm.stand_ins import is_same_model
from traitgraph.judges.llm.transport import UNREADABLE, address_of, time_limit
from traitgraph.judges.openai.endpoint import Endpoint
from traitgraph.web_address import fits_a_header, is_web_address

# The SDK insists on a key. A server that needs none ignores it.
_NO_KEY = "no-key"
_SECONDS_FOR_A_LOOK = 10


class ErrorInResponse(openai.APIStatusError):
    """An error that came inside a response with status 200, as OpenRouter's do once a provider has the request."""

    def __init__(self, error: Mapping[str, object], response: Mapping[str, object], url: httpx2.URL) -> None:
        code = str(error.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else HTTPStatus.BAD_GATEWAY
        super().__init__(code, response=httpx2.Response(status, request=httpx2.Request("POST", url)), body=error)
        self.response_body = response
        self.had_begun = status >= 500 or bool(response.get("choices") or response.get("usage"))
        """Whether the model may have been at work, which is billed."""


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
    """Send one request, and return the response's JSON as plain values, or raise the error in it.

    `chat.completions.create` would double the processor time, by walking and encoding the rubric and schema in Python.
    """
    # Left open, the choice of credential would allow OPENAI_ADMIN_KEY.
    options: openai.RequestOptions = {"security": {"bearer_auth": True}}
    address = address_of(client.base_url, "chat/completions")
    response = client.post(address, content=to_json(body), cast_to=httpx2.Response, options=options).json()
    match response:
        case {"error": dict(error)} | {"choices": [{"error": dict(error)}, *_]} if error:
            raise ErrorInResponse(error, cast(Mapping[str, object], response), client.base_url)
    return response


def ollama_context_size(client: openai.OpenAI, model: str) -> int | None:
    """Ask an Ollama server how many tokens of context it has loaded a model with. Its completions do not say."""
    options: openai.RequestOptions = {"security": {"bearer_auth": True}, "timeout": _SECONDS_FOR_A_LOOK}
    with suppress(openai.OpenAIError, *UNREADABLE):
        loaded: Any = client.get(str(client.base_url.join("../api/ps")), cast_to=object, options=options)
        sizes = (int(each["context_length"]) for each in loaded["models"] if is_same_model(each["name"], model))
        return max(sizes, default=None)
    return None
