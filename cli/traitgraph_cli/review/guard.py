"""Lets in only requests that have the token and come from the app's own pages."""

from collections.abc import Iterable
from hmac import compare_digest
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """Stands before an app, which it serves under `/TOKEN/`.

    The token is in the path, and not in a cookie, because browsers send a cookie to every port of a host.
    """

    def __init__(self, app: WSGIApplication, port: int, token: str) -> None:
        self._app, self._token = app, token
        self._hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    def __call__(self, request: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start_with_policy(status: str, headers: list[tuple[str, str]], failure: Any = None) -> Any:
            return start_response(status, [*headers, *_HEADERS.items()], failure)

        token, slash, rest = request["PATH_INFO"].removeprefix("/").partition("/")
        if refusal := self._refusal(request, token):
            return Response(refusal, 403, mimetype="text/plain")(request, start_with_policy)
        return self._app(request | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}, start_with_policy)

    def _refusal(self, request: WSGIEnvironment, token: str) -> str | None:
        host = request.get("HTTP_HOST")
        if host not in self._hosts:
            return "Refused: this server answers only as 127.0.0.1 or localhost, on its own port."
        if request.get("HTTP_ORIGIN") not in (None, f"http://{host}"):
            return "Refused: the request came from another site."
        if not compare_digest(token.encode(), self._token.encode()):
            return "Refused: open the whole address that `traitgraph review` printed. It is new at every start."
        return None
