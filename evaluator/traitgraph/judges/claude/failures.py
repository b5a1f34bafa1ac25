"""What each of the SDK's errors means for a run."""

import re

import anthropic

from traitgraph.judges.claude.clouds import Cloud
from traitgraph.judges.llm.transport import UNREADABLE, no_response, retry_after, unreadable
from traitgraph.judges.protocol import FREE, Answer, Failed, Unavailable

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
# A 400 about these is about what every request to the model has in common.
_ABOUT_EVERY_REQUEST = re.compile(
    r"^(model|max_tokens|thinking|output_config|system)\b|grammar is too large|schema is too complex"
    r"|(not supported|does not support).*model|model.*(not supported|does not support)",
    re.IGNORECASE,
)
_SCHEMA_FORBIDDEN = re.compile(
    r"structured.outputs?|output_config(\.format)?: extra inputs|not support output.format", re.IGNORECASE
)
_THROTTLED = ("rate_limit_error", "overloaded_error", "throttlingException")
_SIGN_IN_LIBRARIES = ("botocore.", "google.auth.")

ERRORS = (anthropic.AnthropicError, *UNREADABLE)


def explain(error: Exception, cloud: Cloud | None = None, *, deep_model: bool = False) -> Failed | Unavailable:
    """Turn an error into an answer that says whose trouble it is. `deep_model` is whether that one was asked."""
    if isinstance(error, anthropic.APIStatusError):
        return _explain_status(error, cloud, deep_model=deep_model)
    if isinstance(error, anthropic.APIConnectionError):
        return no_response(error, timed_out=isinstance(error, anthropic.APITimeoutError))
    if isinstance(error, (anthropic.APIResponseValidationError, *UNREADABLE)):
        return unreadable(error)
    return Unavailable(cause=str(error), remedy="stop")


def forbids_schema(answer: Answer) -> bool:
    """Say whether a request was rejected for having a schema at all, as a policy on Vertex has it by default."""
    if not isinstance(answer, Unavailable) or answer.remedy not in ("skip", "stop"):
        return False
    return bool(_SCHEMA_FORBIDDEN.search(answer.cause))


def way_round_retention(said: str, *, deep_model: bool) -> str | None:
    """Return what to do if an error says that a model needs data retention which the account does not have."""
    if "data retention" not in said.lower():
        return None
    if not deep_model:
        return "have the account opt in to data retention, or choose another --model"
    return (
        "have the account opt in to data retention, or pass --tier standard, which keeps the scores so far. "
        "--deep-model claude-opus-5-5 needs no retention, but makes them stale"
    )


def is_too_large(error: Exception) -> bool:
    """Say whether a request was rejected for its bytes, or for its number of JSON values."""
    return isinstance(error, anthropic.ContentTooLargeError | anthropic.RequestJSONValuesLimitExceededError)


def explain_sign_in(error: Exception, cloud: Cloud) -> Unavailable | None:
    """Explain a failure to sign in to a cloud, which the SDK passes on as it is. Any other error gives `None`."""
    if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
        return Unavailable(cause=cloud.how_to_install, remedy="stop")
    none_found = isinstance(error, RuntimeError) and str(error).startswith("Could not resolve")
    module = type(error).__module__
    if none_found or (module.startswith(_SIGN_IN_LIBRARIES) and module.endswith(".exceptions")):
        return Unavailable(cause=f"cannot sign in: {error} (check {cloud.credentials})", remedy="stop")
    return None


def _explain_status(error: anthropic.APIStatusError, cloud: Cloud | None, *, deep_model: bool) -> Failed | Unavailable:
    status, said, wait = error.status_code, _said(error), retry_after(error.response.headers)
    # An error in mid-stream comes with status 200.
    cause = f"the API answered {error.type if status == 200 else status}: {said}"
    if advice := way_round_retention(said, deep_model=deep_model):
        return Unavailable(cause=f"{cause} ({advice})", remedy="stop")
    if status == 401 or (status == 403 and cloud):
        return Unavailable(
            cause=f"{cause} (check {cloud.credentials if cloud else 'ANTHROPIC_API_KEY'})", remedy="stop"
        )
    if status == 404:
        where = "the region" if cloud else "ANTHROPIC_BASE_URL"
        return Unavailable(cause=f"{cause} (check the model's name and {where})", remedy="stop", status=status)
    if status in (402, 403) or isinstance(error, _ACCOUNT_TROUBLE) or any(words in said for words in _OUT_OF_MONEY):
        return Unavailable(cause=cause, remedy="stop")
    if status in (429, 529) or error.type in _THROTTLED:
        return Unavailable(cause=cause, remedy="slow down", wait=wait, maybe_billed=status == 200)
    if status in (200, 408, 409) or status >= 500:
        return Unavailable(cause=cause, wait=wait, maybe_billed=status in (200, 504), status=status)
    if is_too_large(error) or "too long" in said:
        return Failed(cause=f"the message is too long for the model ({said})", receipt=FREE)
    return Unavailable(cause=cause, remedy="stop" if _ABOUT_EVERY_REQUEST.search(said) else "skip")


def _said(error: anthropic.APIStatusError) -> str:
    """Return the server's own words. AWS puts them at the top of the body, and Google may wrap the body in a list."""
    match error.body:
        case {"message": str(words)} | {"Message": str(words)} | [{"error": {"message": str(words)}}, *_]:
            return str(error.api_message or words)
    return str(error.api_message or error.response.reason_phrase)
