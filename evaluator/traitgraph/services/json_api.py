"""Calls a service's JSON API: waits out limits and hiccups, and keeps its keys out of every error."""

from collections.abc import Collection
from typing import Any, NoReturn

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from traitgraph.errors import InputError, ServiceError
from traitgraph.redaction import without_secrets
from traitgraph.web_address import fits_a_header, host_of, is_web_address

# Every request is harmless to repeat, but for one that MLflow answers with 500, which is not among these.
RETRY = Retry(
    total=6,
    connect=2,
    read=1,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,
    backoff_factor=1,
    retry_after_max=120,
    raise_on_status=False,
)
_LONGEST_COMPLAINT = 200


class JsonApi:
    """One server. `variable` is where its address comes from, and `login` a token, or a user and a password."""

    def __init__(self, variable: str, address: str | None, login: str | tuple[str, str] | None, timeout: float) -> None:
        if not (address and is_web_address(address := address.strip())):
            raise InputError(f"{variable} must hold the service's address, starting with http:// or https://.")
        self.host, self._address, self._timeout = host_of(address), address.rstrip("/"), timeout
        self._secrets = [login] if isinstance(login, str) else list(login or ())
        if not all(map(fits_a_header, self._secrets)):
            raise InputError(f"the key for {self.host} holds a character that no key has.")
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        if isinstance(login, str):
            self._session.headers["Authorization"] = f"Bearer {login}"
        else:
            self._session.auth = login

    def call(self, method: str, path: str, *, unless: Collection[int] = (), **content: Any) -> dict[str, Any] | None:
        """Return the answer, or `None` if its status is one of `unless`. `content` is `params` or `json`."""
        try:
            response = self._session.request(
                method, self._address + path, timeout=self._timeout, allow_redirects=False, **content
            )
            if response.status_code in unless:
                return None
            if response.status_code in range(200, 300):
                answer = response.json() if response.content else {}
                return answer if isinstance(answer, dict) else self._fail("answered with JSON of another shape")
        except requests.JSONDecodeError:
            self._fail("did not answer with JSON. Check its address")
        except requests.RequestException as error:
            self._fail(f"cannot be reached, or gave no answer in {self._timeout:g} seconds ({type(error).__name__})")
        complaint = response.text
        for secret in self._secrets:
            complaint = complaint.replace(secret, "[the key]")
        complaint = " ".join(without_secrets(complaint[:5000]).split())[:_LONGEST_COMPLAINT]
        return self._fail(f"answered with the status {response.status_code}: {complaint}")

    def get(self, path: str, **parameters: object) -> dict[str, Any]:
        """Return the answer to a GET. A parameter that is `None` is left out."""
        return self.call("GET", path, params=parameters) or {}

    def page(self, answer: dict[str, Any], key: str) -> list[Any]:
        """Return an answer's items. One that lacks them must not pass for a quiet hour."""
        items = answer.get(key)
        return items if isinstance(items, list) else self._fail(f"answered without `{key}`")

    def _fail(self, what: str) -> NoReturn:
        raise ServiceError(f"{self.host} {what.rstrip('.')}.") from None
