"""Whose trouble each of a server's errors is: this message's, this moment's or the whole run's."""

import re
from dataclasses import replace

import openai

from traitgraph.judges.llm.transport import UNREADABLE, no_response, retry_after, unreadable
from traitgraph.judges.openai import context_window
from traitgraph.judges.openai.client import ErrorInResponse
from traitgraph.judges.openai.dialect import NO_PROVIDER, is_limit_too_high
from traitgraph.judges.protocol import FREE, Failed, Refused, Unavailable

ERRORS = (openai.OpenAIError, *UNREADABLE)

# These come as 400, 422 or 429, and waiting does not cure them.
_OUT_OF_MONEY = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "billing_hard_limit",
    "budget_exceeded",
)
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
_FLAGGED = re.compile(r"flagged_input|input was flagged|content_policy_violation|prompt injection", re.IGNORECASE)
_OVER_A_MINUTES_TOKENS = re.compile(r"Request too large.*?Limit:? (\d+), Requested:? (\d+)", re.DOTALL)
_ADVICE = {
    401: "check OPENAI_API_KEY",
    404: "check the model's name, and that OPENAI_BASE_URL ends as the server wants, usually in /v1",
}
# By their names in a request. These are in the fingerprint, so they are never left out unasked.
_SETTINGS = {"reasoning_effort": "effort", "temperature": "temperature"}
_LONGEST_QUOTE = 300


def complaint(error: Exception) -> str:
    """Return all that a server said in rejecting a request as malformed or too long, and nothing for other errors."""
    if not isinstance(error, openai.APIStatusError):
        return ""
    return str(error.body) if error.status_code in (400, 413, 422) or NO_PROVIDER in str(error.body) else ""


def explain(error: Exception, turn_bytes: int) -> Failed | Refused | Unavailable:
    """Turn an error into an answer that says whose trouble it is. `turn_bytes` is the size of the message's part."""
    if isinstance(error, openai.APIStatusError):
        answer = _about_the_message(error, turn_bytes) or _about_the_judge(error)
        maybe_billed = isinstance(error, ErrorInResponse) and error.had_begun
        return replace(answer, maybe_billed=True) if maybe_billed and isinstance(answer, Unavailable) else answer
    if isinstance(error, openai.APIConnectionError):
        advice = "check OPENAI_BASE_URL, and that the server is running"
        return no_response(error, timed_out=isinstance(error, openai.APITimeoutError), advice=advice)
    if isinstance(error, (openai.APIResponseValidationError, *UNREADABLE)):
        return unreadable(error)
    return Unavailable(cause=str(error), remedy="stop")


def _about_the_message(error: openai.APIStatusError, turn_bytes: int) -> Failed | Refused | None:
    """Explain an error that this one input brought about, and that the next need not meet."""
    if over := _OVER_A_MINUTES_TOKENS.search(str(error.body)):
        allowed, asked = int(over[1]), int(over[2])
        cause = f"the judge refused (the message is too large for the account's {allowed:,} tokens a minute)"
        # No token is shorter than a byte, so otherwise not even an empty message would fit.
        return Refused(cause=cause, receipt=FREE) if asked - turn_bytes < allowed else None
    if error.status_code == 413 or context_window.is_refusal_for_length(complaint(error)):
        size = context_window.stated_size(complaint(error))
        room = f"its context of {size:,} tokens" if size else "its context"
        cause = f"the server rejected the prompt as too long for {room}. {context_window.HOW_TO_RAISE}"
        return Failed(cause=cause, receipt=FREE)
    if error.code in _FILTERED:
        return Refused(cause=f"the judge refused ({error.code})", receipt=FREE)
    if error.status_code in (400, 403) and _FLAGGED.search(str(error.body)):
        return Refused(cause="the judge refused (flagged by moderation)", receipt=FREE)
    return None


def _about_the_judge(error: openai.APIStatusError) -> Unavailable:
    status, wait = error.status_code, retry_after(error.response.headers)
    cause = f"the API answered {status}: {_said(error)}"
    if advice := _way_round(error):
        return Unavailable(cause=f"{cause} ({advice})", remedy="stop")
    if status in _ADVICE:
        return Unavailable(cause=f"{cause} ({_ADVICE[status]})", remedy="stop", status=status)
    # OpenRouter holds credit for the calls in flight, and lets go of it as they end.
    if status in (429, 503) or (status == 402 and (wait is not None or "in_flight_budget" in str(error.body))):
        return Unavailable(cause=cause, remedy="slow down", wait=wait)
    if status in (402, 403):
        return Unavailable(cause=cause, remedy="stop")
    if status in (408, 409) or status >= 500:
        return Unavailable(cause=cause, wait=wait, maybe_billed=status == 504, status=status)
    return Unavailable(cause=cause, remedy="skip")


def _way_round(error: openai.APIStatusError) -> str | None:
    """Return what the user can do about an error that every request would meet, if this is one."""
    said = complaint(error)
    if any(code in f"{error.code} {error.type}" for code in _OUT_OF_MONEY):
        return "add credit, or raise the budget of this key"
    if _OVER_A_MINUTES_TOKENS.search(str(error.body)):
        return "no message can fit: lower max_output_tokens, shorten the rubric, or choose a model with a higher limit"
    if NO_PROVIDER in said:
        return "leave out the settings effort and temperature, or choose another model"
    if "data retention" in said:
        return "have the account opt in to the data retention that this model needs, or choose another"
    if is_limit_too_high(said):
        return "lower the setting max_output_tokens"
    setting = next((setting for name, setting in _SETTINGS.items() if name in said), None)
    return setting and f"change the setting {setting}, or leave it out"


def _said(error: openai.APIStatusError) -> str:
    """Return the server's own words. Some send an object, a list or a bare string, and a proxy may send a web page."""
    match error.body:
        case [{"error": {"message": words}}, *_]:
            pass
        case dict(body):
            words = body.get("message") or body.get("detail")
        case words:
            pass
    if not words or str(words).lstrip().startswith("<"):
        return error.response.reason_phrase
    return str(words)[:_LONGEST_QUOTE]
