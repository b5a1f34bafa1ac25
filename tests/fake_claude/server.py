"""HTTP/1.1 on the loopback address, with a thread for each connection."""

import select
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from uuid import uuid4

from tests.fake_claude.responses import Response


@dataclass(frozen=True)
class Call:
    method: str
    target: str
    headers: Message
    body: bytes
    connection: socket.socket

    def client_leaves(self, seconds: float) -> bool:
        """A client sends nothing while it waits, so a readable socket is a closed one."""
        return bool(select.select([self.connection], [], [], seconds)[0])


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, respond: Callable[[Call], Response | None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.connections: set[socket.socket] = set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: object, client_address: object) -> None:
        # Tests kill clients on purpose.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        call = Call(self.command, self.path, self.headers, self.rfile.read(length), self.connection)
        response = self.server.respond(call) if len(call.body) == length else None
        if response is None or response.broken:
            self.close_connection = True
        if response is not None:
            self._send(response)

    do_GET = do_DELETE = do_POST

    def _send(self, response: Response) -> None:
        body = response.body
        headers = {
            "content-type": response.content_type,
            "content-length": len(body),
            "request-id": f"req_{uuid4().hex}",
            **response.headers,
        }
        reason = self.responses.get(response.status, ("Unknown",))[0]
        lines = [f"HTTP/1.1 {response.status} {reason}", *(f"{key}: {value}" for key, value in headers.items()), "", ""]
        self.wfile.write("\r\n".join(lines).encode() + (body[: len(body) // 2] if response.broken else body))

    def log_message(self, format: str, *args: object) -> None:
        pass
