"""Serves the app on loopback, under a random token."""

import logging
import os
import secrets
import socket
import threading
from typing import Any, Self

from waitress import wasyncore
from waitress.server import create_server

from traitgraph import InputError, Project
from traitgraph_cli.review.app import create_app
from traitgraph_cli.review.guard import Guard

_HOST = "127.0.0.1"
_THREADS = 6
_LARGEST_REQUEST = 500_000

# It warns whenever a request has to wait for a thread.
logging.getLogger("waitress.queue").setLevel(logging.ERROR)


class ReviewServer:
    """The app at an address of its own. It answers from `__enter__` to `__exit__`."""

    def __init__(self, project: Project, port: int = 0) -> None:
        try:
            listening = socket.create_server((_HOST, port))
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else error
            raise InputError(f"port {port} cannot be used: {cause}. Give another --port, or none.") from None
        port, token = listening.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{_HOST}:{port}/{token}/"
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            Guard(create_app(project), port, token),
            self._sockets,
            sockets=[listening],
            threads=_THREADS,
            max_request_body_size=_LARGEST_REQUEST,
        )
        self._serving = threading.Thread(target=self._server.run, daemon=True)

    def __enter__(self) -> Self:
        self._serving.start()
        return self

    def wait(self) -> None:
        """Return only when the program is interrupted."""
        while self._serving.is_alive():
            self._serving.join(0.5)

    def __exit__(self, *_: object) -> None:
        """Let the requests that are under way end, and then close every socket from the thread that watches them."""
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self._serving.join(5)
