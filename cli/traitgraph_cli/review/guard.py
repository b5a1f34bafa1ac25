"""Lets in only requests that have the token and come from the app's own pages.

Another `Host` or `Origin` is refused, and the Content-Security-Policy allows only the app's files. An earlier token is
refused, and the browser then goes on with the one that it keeps for that port. Every change is a POST, but for the
record of what was opened, and no request carries Cypher.
"""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from hmac import compare_digest
from importlib.resources import files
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
_OLD_ADDRESS = "Refused: open the whole address that `traitgraph review` printed. It is new at every start."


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
        refusal = self._refusal(request, token)
        is_a_visit = request["REQUEST_METHOD"] == "GET" and request.get("HTTP_SEC_FETCH_DEST") == "document"
        if refusal == _OLD_ADDRESS and is_a_visit:
            return _forwarding_page(by_the_user=request.get("HTTP_SEC_FETCH_SITE") == "none")(request, start_response)
        if refusal:
            return Response(refusal, 403, mimetype="text/plain")(request, start_with_policy)
        return self._app(request | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}, start_with_policy)

    def _refusal(self, request: WSGIEnvironment, token: str) -> str | None:
        host = request.get("HTTP_HOST")
        if host not in self._hosts:
            return "Refused: this server answers only as 127.0.0.1 or localhost, on its own port."
        if request.get("HTTP_ORIGIN") not in (None, f"http://{host}"):
            return "Refused: the request came from another site."
        if not compare_digest(token.encode(), self._token.encode()):
            return _OLD_ADDRESS
        return None


def _forwarding_page(*, by_the_user: bool) -> Response:
    """Return a refusal whose script sends an old link on, if this browser has the new token. The page has none.

    `by_the_user` says that no other site led here: the address was typed, pasted or bookmarked.
    """
    script = (files(__package__) / "static" / "old_link.js").read_text(encoding="utf-8")
    allowed = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; script-src 'sha256-{allowed}'; base-uri 'none'; frame-ancestors 'none'"
    page = (
        '<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark">'
        '<meta name="viewport" content="width=device-width"><title>An earlier address</title>'
        f"<body{' data-by-the-user' * by_the_user}><p>{_OLD_ADDRESS.replace('`', '')} "
        "After that, this link works again."
        f"<p><button hidden>Open it at the present address</button><script>{script}</script>"
    )
    headers = _HEADERS | {"Content-Security-Policy": policy, "Cache-Control": "no-store"}
    return Response(page, 403, headers, mimetype="text/html")
