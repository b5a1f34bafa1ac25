"""How other servers of chat completions differ from OpenAI's, by their documentation and their users' reports."""

import json
from collections.abc import Callable
from typing import Literal, TypeAlias

from tests.fake_claude.replies import Error, Raw, raw

ThinkingStyle: TypeAlias = Literal["field", "tags", "chunks", "unseen", "only in the total", "on top"]
"""As on Ollama; llama.cpp with no parser; Mistral; a proxy that drops it; Gemini; and xAI, beyond its limit."""

Rule: TypeAlias = Callable[[dict], Error | None]

PRIVATE_WORDS = "words of the user's that were flagged"


def with_thinking(completion: dict, tokens: int, style: ThinkingStyle) -> dict:
    message, thoughts = completion["choices"][0]["message"], "Hm. " * tokens
    match style:
        case "field":
            message["reasoning"] = thoughts
        case "tags":
            message["content"] = f"<think>{thoughts}" + (message["content"] and f"</think>{message['content']}")
        case "chunks":
            thinking = {"type": "thinking", "thinking": [{"type": "text", "text": thoughts}]}
            message["content"] = [thinking, {"type": "text", "text": message["content"]}]
        case "only in the total" | "on top":
            completion["usage"]["completion_tokens"] -= tokens
    return completion


def _format_of(body: dict) -> str:
    return body.get("response_format", {}).get("type", "text")


def takes_formats(*formats: str) -> Rule:
    """DeepSeek takes `json_object` and `text`."""
    error = Error(400, "This response_format type is unavailable now")
    return lambda body: None if _format_of(body) in formats else error


def forbids_fields(*names: str) -> Rule:
    """As Mistral does."""

    def rule(body: dict) -> Error | None:
        problems = [{"type": "extra_forbidden", "loc": ["body", name]} for name in names if name in body]
        return Error(422, json.dumps({"detail": problems})) if problems else None

    return rule


def limits_output_to(highest: int) -> Rule:
    error = Error(400, f"Invalid max_tokens value, the valid range of max_tokens is [1, {highest}]")
    return lambda body: error if body.get("max_tokens", 0) > highest else None


def counts_the_limit_against_a_context_of(size: int) -> Rule:
    """As vLLM does."""
    error = Error(400, f"'max_tokens' is too large. This model's maximum context length is {size} tokens")
    return lambda body: error if len(str(body["messages"])) // 4 + body["max_tokens"] > size else None


def openrouter_providers_list(*parameters: str) -> Rule:
    def rule(body: dict) -> Error | None:
        used = {*body, _format_of(body)} - {"model", "messages", "provider", "response_format", "text"}
        if body.get("provider") == {"require_parameters": True} and not used <= set(parameters):
            return Error(404, "No endpoints found that can handle the requested parameters.", more={"code": 404})
        return None

    return rule


def flagged_by_openrouter() -> Error:
    metadata = {"reasons": ["harassment"], "flagged_input": PRIVATE_WORDS}
    return Error(403, "This model requires moderation.", more={"code": 403, "metadata": metadata})


def in_flight_budget(retry_after: float | None) -> Error:
    more = {"code": 402, "metadata": {"limit_source": "openrouter_in_flight_budget"}}
    return Error(402, "Retry after in-flight requests settle.", retry_after=retry_after, more=more)


def inside_a_200(error: Error, *, usage: dict | None = None) -> Raw:
    """With `usage`, the error came once the model had begun."""
    told = {"code": error.status, "message": error.message, **(error.more or {})}
    choice = {"finish_reason": "error", "message": {"content": ""}, "error": told}
    return raw(json.dumps({"choices": [choice], "usage": usage} if usage else {"error": told}))


def blocked_by_gemini() -> Raw:
    usage = {"prompt_tokens": 9000, "total_tokens": 9000}
    return raw(json.dumps({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}], "usage": usage}))


def over_the_tokens_of_a_minute(*, limit: int, requested: int) -> Error:
    said = f"Request too large for the model on tokens per min (TPM): Limit {limit}, Requested {requested}."
    return Error(429, said, "rate_limit_exceeded")


def litellm_budget_spent() -> Error:
    return Error(422, "Budget has been exceeded!", "422", more={"type": "budget_exceeded"})
