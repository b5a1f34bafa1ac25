"""What each of the SDK's errors means for a run."""

from contextlib import suppress

import anthropic
import httpx2

from traitgraph.judges.protocol import FREE, Failed, Unavailable

# The API has no error code for these two.
_OUT_OF_MONEY = ("credit balance is too low", "API usage limits")
_SPEND_CAPS = (anthropic.EnforcedSpendLimitReachedError, anthropic.ContractSpendLimitReachedError)
_THROTTLED = ("rate_limit_error", "overloaded_error")

ERRORS = (anthropic.AnthropicError, httpx2.TransportError)
"""A connection that breaks in mid-stream is not wrapped by the SDK."""


def explain(error: Exception) -> Failed | Unavailable:
    if isinstance(error, anthropic.APIStatusError):
        return _explain_status(error)
    if isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException):
        return Unavailable(cause="the API did not answer in time", maybe_billed=_was_sent(error))
    if isinstance(error, anthropic.APIConnectionError | httpx2.TransportError):
        sent = _was_sent(error)
        return Unavailable(cause="the connection broke" if sent else "cannot connect to the API", maybe_billed=sent)
    return Unavailable(cause=str(error), remedy="stop")


def _explain_status(error: anthropic.APIStatusError) -> Failed | Unavailable:
    status = error.status_code
    said = error.api_message or error.response.reason_phrase
    # An error in mid-stream comes with status 200.
    cause = f"the API answered {error.type if status == 200 else status}: {said}"
    if status == 401:
        return Unavailable(cause=f"{cause} (check ANTHROPIC_API_KEY)", remedy="stop")
    if status == 404:
        return Unavailable(cause=f"{cause} (check the model's name and ANTHROPIC_BASE_URL)", remedy="stop")
    if status in (402, 403) or isinstance(error, _SPEND_CAPS) or any(words in said for words in _OUT_OF_MONEY):
        return Unavailable(cause=cause, remedy="stop")
    if status in (429, 529) or error.type in _THROTTLED:
        return Unavailable(cause=cause, remedy="slow down", wait=_retry_after(error), maybe_billed=status == 200)
    if status in (200, 408, 409) or status >= 500:
        return Unavailable(cause=cause, wait=_retry_after(error), maybe_billed=status == 200)
    if status == 413 or "too long" in said:
        return Failed(cause=f"the message is too long for the model ({said})", receipt=FREE)
    return Unavailable(cause=cause, remedy="skip")


def _was_sent(error: Exception) -> bool:
    return not isinstance(error.__cause__ or error, httpx2.ConnectError | httpx2.ConnectTimeout)


def _retry_after(error: anthropic.APIStatusError) -> float | None:
    for header, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(error.response.headers[header]) * seconds)
    return None
