"""What a test can make the fake do instead of answering well."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    409: "conflict_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


@dataclass(frozen=True, kw_only=True)
class Said:
    """A message that the model wrote, which is billed even if `mishap` keeps it from arriving."""

    text: str | None = None
    edit: Callable[[dict], object] | None = None
    stop_reason: str = "end_turn"
    category: str | None = None
    model: str | None = None
    """The name in the reply, where it is not the one that was asked for."""
    mishap: Literal["hang", "drop", "stream error", "stream cut", "stream broken"] | None = None


@dataclass(frozen=True)
class Error:
    status: int
    message: str
    code: str | None = None
    retry_after: float | str | None = None
    more: dict | None = None
    """Further keys of the error, on the fake of chat completions."""

    def body(self) -> dict:
        kind = _ERROR_TYPES.get(self.status, "api_error" if self.status >= 500 else "invalid_request_error")
        details = {"details": {"error_code": self.code}} if self.code else {}
        return {"type": "error", "error": {"type": kind, "message": self.message, **details}, "request_id": "req_fake"}


@dataclass(frozen=True)
class Raw:
    """A 200 from something that is not the API."""

    body: bytes
    content_type: str = "application/json"


@dataclass(frozen=True)
class Unanswered:
    """A request of a batch that never ran."""

    type: Literal["expired", "canceled"]


Reply: TypeAlias = Said | Error | Raw | Unanswered


def text(text: str) -> Said:
    return Said(text=text)


def edited(edit: Callable[[dict], object]) -> Said:
    """The default answer, after `edit` has changed it in place."""
    return Said(edit=edit)


def refusal(category: str | None = None) -> Said:
    return Said(text="", stop_reason="refusal", category=category)


def stop(reason: str) -> Said:
    """The whole default answer under another stop reason, so that only a client that reads the reason rejects it."""
    return Said(stop_reason=reason)


def empty() -> Said:
    return Said(text="")


def error(status: int, retry_after: float | str | None = None, message: str = "A scripted failure.") -> Error:
    return Error(status, message, retry_after=retry_after)


def spend_cap() -> Error:
    return Error(429, "You have reached your monthly spend limit.", "enforced_spend_limit_reached")


def no_credit() -> Error:
    return Error(400, "Your credit balance is too low to access the Anthropic API.")


def usage_limit() -> Error:
    return Error(400, "You have reached your specified API usage limits.")


def no_retention() -> Error:
    return Error(400, "data retention mode 'default' is not available for this model")


def hang() -> Said:
    """No response until the client gives up, or the fake is reset."""
    return Said(mishap="hang")


def drop() -> Said:
    return Said(mishap="drop")


def stream_error() -> Said:
    """An `overloaded_error` event in mid-stream. A request that is not streamed gets a 529."""
    return Said(mishap="stream error")


def stream_cut(*, clean: bool = True) -> Said:
    """A stream that ends before its stop reason, in good order or not. If not streamed, half a body."""
    return Said(mishap="stream cut" if clean else "stream broken")


def unrelated_json() -> Raw:
    return Raw(b'{"status": "ok"}')


def raw(body: str, content_type: str = "application/json") -> Raw:
    return Raw(body.encode(), content_type)


def expired() -> Unanswered:
    return Unanswered("expired")


def canceled() -> Unanswered:
    return Unanswered("canceled")
