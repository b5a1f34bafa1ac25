"""Bedrock's and Vertex's front doors: their addresses, sign-in, errors and streams, before the same fake model."""

import base64
import json
import re
import struct
from dataclasses import replace
from email.message import Message
from urllib.parse import unquote
from zlib import crc32

from tests.fake_claude.fake import _VERSION, FakeClaude
from tests.fake_claude.rejection import Rejection, require
from tests.fake_claude.responses import Response, of_json
from tests.fake_claude.rules import schema_of
from tests.fake_claude.server import Call

_POLICY = (
    "Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated, attempting to use a "
    "disallowed feature structured_outputs."
)


class _FakeCloud(FakeClaude):
    def _respond(self, call: Call) -> Response | None:
        try:
            model, stream = self._route(call)
            body = json.loads(call.body)
            require(body.pop("anthropic_version", None), "anthropic_version: field required")
            require("model" not in body, "model: extra inputs are not permitted")
        except Rejection as rejection:
            self.rejected.append(str(rejection))
            return self._error(rejection.error.status, str(rejection))
        headers = Message()
        headers["authorization"], headers["anthropic-version"] = f"Bearer {self.key}", _VERSION
        body |= {"model": model} | ({"stream": True} if stream else {})
        self.paths.append(unquote(call.target))
        response = super()._respond(
            replace(call, target="/v1/messages", headers=headers, body=json.dumps(body).encode())
        )
        if response and response.status != 200:
            return self._error(response.status, json.loads(response.body)["error"]["message"])
        return self._stream(response) if response and stream else response

    def reset(self) -> None:
        super().reset()
        self.paths: list[str] = []

    def _route(self, call: Call) -> tuple[str, bool]:
        """Check the sign-in, and return the model as Anthropic names it and whether to stream."""
        raise NotImplementedError

    def _error(self, status: int, message: str) -> Response:
        raise NotImplementedError

    def _stream(self, events: Response) -> Response:
        return events


class FakeBedrock(_FakeCloud):
    access_key = "DUMMYACCESSKEY"

    def _route(self, call: Call) -> tuple[str, bool]:
        signed = rf"AWS4-HMAC-SHA256 Credential={self.access_key}/\d+/[\w-]+/bedrock/aws4_request, "
        require(re.match(signed, call.headers.get("authorization", "")), "The security token is invalid.", 403)
        route = r"/model/(?:global|us|eu)\.anthropic\.(claude-[\w-]+)/invoke(-with-response-stream)?"
        found = re.fullmatch(route, call.target)
        require(found, "The provided model identifier is invalid.")
        return found[1], bool(found[2])

    def _error(self, status: int, message: str) -> Response:
        return Response(json.dumps({"message": message}).encode(), status)

    def _stream(self, events: Response) -> Response:
        chunks = (base64.b64encode(data).decode() for data in re.findall(rb"^data: (.*)$", events.body, re.MULTILINE))
        frames = b"".join(_frame(json.dumps({"bytes": chunk}).encode()) for chunk in chunks)
        return Response(frames, content_type="application/vnd.amazon.eventstream")


def _frame(payload: bytes) -> bytes:
    """One message of AWS's event stream: lengths, typed headers and the payload, with two checksums."""
    named = {b":message-type": b"event", b":event-type": b"chunk", b":content-type": b"application/json"}
    headers = b"".join(bytes([len(key)]) + key + struct.pack(">BH", 7, len(text)) + text for key, text in named.items())
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = lengths + struct.pack(">I", crc32(lengths)) + headers + payload
    return message + struct.pack(">I", crc32(message))


class FakeVertex(_FakeCloud):
    """It also hands out tokens at `/token`, for a service account that names that address."""

    def reset(self) -> None:
        super().reset()
        self.allows_schemas = True
        """An organisation's policy, which by default does not."""
        self.forbidden = 0

    def _surcharge(self) -> float:
        return 1 if "/locations/global/" in self.paths[-1] else 1.1

    def _respond(self, call: Call) -> Response | None:
        if call.target == "/token":
            return of_json({"access_token": self.key, "expires_in": 3600})
        if not self.allows_schemas and schema_of(json.loads(call.body)):
            self.forbidden += 1
            return self._error(400, _POLICY)
        return super()._respond(call)

    def _route(self, call: Call) -> tuple[str, bool]:
        require(call.headers.get("authorization") == f"Bearer {self.key}", "Invalid authentication credentials.", 401)
        route = r"/v1/projects/[\w-]+/locations/[\w-]+/publishers/anthropic/models/([\w@-]+):(raw|streamRaw)Predict"
        found = re.fullmatch(route, unquote(call.target))
        require(found, "Not found.", 404)
        return found[1], found[2] == "streamRaw"

    def _error(self, status: int, message: str) -> Response:
        return Response(json.dumps([{"error": {"code": status, "message": message}}]).encode(), status)
