"""What each of the SDK's errors means for a run."""

from contextlib import suppress
from math import isfinite

import anthropic
import httpx2

from traitgraph.judges.protocol import FREE, Failed, Unavailable

# The API has no error code for these two.
_OUT_OF_MONEY = ("credit balance is too low", "API usage limits")
# These come as 400 or 429, and hold for every request until someone changes the account.
_ACCOUNT_TROUBLE = (
    anthropic.EnforcedSpendLimitReachedError,
    anthropic.ContractSpendLimitReachedError,
    anthropic.OrganizationOnHoldError,
    anthropic.ClaudeCodeKeyCreatorNotMemberError,
    anthropic.CMEKKeyDisabledError,
    anthropic.CMEKKeyNetworkBlockedError,
    anthropic.CMEKNotApprovedError,
    anthropic.InferenceGeoRequiredError,
)
_THROTTLED = ("rate_limit_error", "overloaded_error")
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
# The SDK does not validate a 200. One that is not the API's fails wherever it is first used, with a built-in error.
_UNREADABLE = (AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)

ERRORS = (anthropic.AnthropicError, *_UNREADABLE)


def explain(error: Exception) -> Failed | Unavailable:
    """Turn an error into an answer that says whose trouble it is, and whether to try again."""
    if isinstance(error, anthropic.APIStatusError):
        return _explain_status(error)
    if isinstance(error, anthropic.APIConnectionError):
        if isinstance(error.__cause__, _NEVER_SENT):
            return Unavailable(cause=f"cannot connect to the API ({error})")
        late = isinstance(error, anthropic.APITimeoutError)
        return Unavailable(
            cause="the API did not answer in time" if late else "the connection broke", maybe_billed=True
        )
    if isinstance(error, (anthropic.APIResponseValidationError, *_UNREADABLE)):
        return Unavailable(
            cause=f"the API's response cannot be read ({type(error).__name__}: {error})", maybe_billed=True
        )
    return Unavailable(cause=str(error), remedy="stop")


def _explain_status(error: anthropic.APIStatusError) -> Failed | Unavailable:
    status = error.status_code
    said = str(error.api_message or error.response.reason_phrase)
    # An error in mid-stream comes with status 200.
    cause = f"the API answered {error.type if status == 200 else status}: {said}"
    if status == 401:
        return Unavailable(cause=f"{cause} (check ANTHROPIC_API_KEY)", remedy="stop")
    if status == 404:
        return Unavailable(cause=f"{cause} (check the model's name and ANTHROPIC_BASE_URL)", remedy="stop")
    if status in (402, 403) or isinstance(error, _ACCOUNT_TROUBLE) or any(words in said for words in _OUT_OF_MONEY):
        return Unavailable(cause=cause, remedy="stop")
    if status in (429, 529) or error.type in _THROTTLED:
        return Unavailable(cause=cause, remedy="slow down", wait=_retry_after(error), maybe_billed=status == 200)
    if status in (200, 408, 409) or status >= 500:
        return Unavailable(cause=cause, wait=_retry_after(error), maybe_billed=status in (200, 504))
    if status == 413 or "too long" in said:
        return Failed(cause=f"the message is too long for the model ({said})", receipt=FREE)
    return Unavailable(cause=cause, remedy="skip")


def _retry_after(error: anthropic.APIStatusError) -> float | None:
    for header, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if isfinite(wait := float(error.response.headers[header]) * seconds):
                return max(0.0, wait)
    return None
