"""What each of the SDK's errors means for a run."""

import openai

from traitgraph.judges.llm.transport import UNREADABLE, no_response, retry_after, unreadable
from traitgraph.judges.openai import context_window
from traitgraph.judges.protocol import FREE, Failed, Refused, Unavailable

ERRORS = (openai.OpenAIError, *UNREADABLE)

# These come as 429, and waiting does not cure them.
_OUT_OF_MONEY = ("insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "billing_hard_limit")
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
_ADVICE = {
    401: "check OPENAI_API_KEY",
    404: "check the model's name, and that OPENAI_BASE_URL ends as the server wants, usually in /v1",
}
_LONGEST_QUOTE = 300


def complaint(error: Exception) -> str:
    """Return all that a server said in rejecting a request as malformed or too long, and nothing for other errors."""
    rejected = isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422)
    return str(getattr(error, "body", None)) if rejected else ""


def explain(error: Exception) -> Failed | Refused | Unavailable:
    """Turn an error into an answer that says whose trouble it is, and whether to try again."""
    if isinstance(error, openai.APIStatusError):
        return _explain_status(error)
    if isinstance(error, openai.APIConnectionError):
        advice = "check OPENAI_BASE_URL, and that the server is running"
        return no_response(error, timed_out=isinstance(error, openai.APITimeoutError), advice=advice)
    if isinstance(error, (openai.APIResponseValidationError, *UNREADABLE)):
        return unreadable(error)
    return Unavailable(cause=str(error), remedy="stop")


def _explain_status(error: openai.APIStatusError) -> Failed | Refused | Unavailable:
    status, codes, said = error.status_code, f"{error.code} {error.type}", _said(error)
    cause = f"the API answered {status}: {said}"
    if status in _ADVICE:
        return Unavailable(cause=f"{cause} ({_ADVICE[status]})", remedy="stop", status=status)
    if status == 413 or context_window.is_refusal_for_length(complaint(error)):
        size = context_window.stated_size(complaint(error))
        room = f"its context of {size:,} tokens" if size else "its context"
        return Failed(
            cause=f"the server rejected the prompt as too long for {room}. {context_window.HOW_TO_RAISE}", receipt=FREE
        )
    if error.code in _FILTERED:
        return Refused(cause=f"the judge refused ({error.code})", receipt=FREE)
    if status in (402, 403) or any(code in codes for code in _OUT_OF_MONEY):
        return Unavailable(cause=cause, remedy="stop")
    if "reasoning_effort" in complaint(error):
        return Unavailable(cause=f"{cause} (change the setting effort, or leave it out)", remedy="stop")
    wait = retry_after(error.response.headers)
    if status in (429, 503):
        return Unavailable(cause=cause, remedy="slow down", wait=wait)
    if status in (408, 409) or status >= 500:
        return Unavailable(cause=cause, wait=wait, maybe_billed=status == 504, status=status)
    return Unavailable(cause=cause, remedy="skip")


def _said(error: openai.APIStatusError) -> str:
    """Return the server's own words. Some send an object, some a bare string, and a proxy may send a web page."""
    body = error.body
    words = body.get("message") or body.get("detail") if isinstance(body, dict) else body
    if not words or str(words).lstrip().startswith("<"):
        return error.response.reason_phrase
    return str(words)[:_LONGEST_QUOTE]
