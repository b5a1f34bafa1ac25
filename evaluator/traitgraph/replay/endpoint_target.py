"""An agent that answers at the address of an OpenAI-style chat endpoint."""

from urllib.parse import unquote, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.replay.chat import ChatMessages, turn_in
from traitgraph.store.replays import AgentTurn
from traitgraph.web_address import fits_a_header, host_of, is_web_address

_PATH = "/chat/completions"
# Only a request that was turned away is sent again. Any other may have been paid for.
_RETRY = Retry(
    connect=2, read=False, status=5, status_forcelist=(429, 503, 529), allowed_methods=None, backoff_factor=0.5
).new(raise_on_status=False, retry_after_max=60)


class EndpointTarget:
    """Posts the messages and the tools. What follows a `#` in the address is the model."""

    takes_tools = True

    def __init__(self, address: str, key: str | None) -> None:
        if not is_web_address(address):
            raise InputError("the address of the agent cannot be read. Give it as https://HOST/v1#MODEL.")
        if not fits_a_header(key or ""):
            raise InputError("the agent's key holds a character that no key has.")
        parts = urlsplit(address)
        self._model, self._key = unquote(parts.fragment), key
        self._url = parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH) + _PATH, fragment="").geturl()
        # A password, or a key in the query, must not reach the store.
        self.name = f"{self._model} at " * bool(self._model) + host_of(address)
        self.version = digest([self.name, urlsplit(self._url).path])

    def ask(self, messages: ChatMessages, tools: object, timeout: float) -> AgentTurn:
        """Return the endpoint's answer, or the cause of there being none."""
        body = {
            name: value for name, value in {"model": self._model, "messages": messages, "tools": tools}.items() if value
        }
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        with requests.Session() as session:
            session.mount(f"{urlsplit(self._url).scheme}://", HTTPAdapter(max_retries=_RETRY))
            try:
                response = session.post(self._url, json=body, headers=headers, timeout=timeout, allow_redirects=False)
                if response.status_code == requests.codes.ok:
                    return turn_in(response.json())
            except requests.Timeout:
                return AgentTurn(cause=f"it gave no answer in {timeout:g} seconds")
            except requests.JSONDecodeError:
                return AgentTurn(cause="its answer is not JSON")
            except requests.RequestException as error:
                return AgentTurn(cause=f"it could not be reached ({type(error).__name__})")
        said = response.text.replace(self._key, "[the key]") if self._key else response.text
        return AgentTurn(cause=f"it answered with the status {response.status_code}: {' '.join(said.split())}")
