"""What a request must look like. OpenAI refuses all that it does not know; a local server takes a little more."""

import re

from tests.fake_claude.rejection import require, require_fields

_OPTIONAL = ("max_completion_tokens", "response_format", "reasoning_effort", "store", "temperature")
_OPENAI_ONLY = ("prompt_cache_key", "prompt_cache_options")
_KEYWORDS = ("type", "enum", "anyOf", "properties", "required", "additionalProperties", "items", "minItems", "maxItems")
_GRAMMAR_KEYWORDS = ("maxLength", "prefixItems")
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_MOST_ENUM_VALUES = 1000

RATES = {
    "gpt-5": (1.25, 0.125, 10),
    "gpt-5-mini": (0.25, 0.025, 2),
    "gpt-6-luna": (0.1, 0.01, 0.5),
    "gpt-4o-mini": (0.15, 0.075, 0.6),
}
"""OpenAI's models, with dollars per million tokens: input, cached input, output. Not from the list under test."""


def check(body: dict, *, local: bool) -> None:
    require_fields(
        body, "body", ("model", "messages"), (*_OPTIONAL, *(("max_tokens", "provider") if local else _OPENAI_ONLY))
    )
    model = body["model"]
    require(local or model in RATES, f"The model `{model}` does not exist", 404)
    limit = body.get("max_completion_tokens", 1)
    require(type(limit) is int and limit > 0, "max_completion_tokens: must be a positive integer")
    require(body.get("reasoning_effort", "low") in _EFFORTS, "reasoning_effort: unknown value")
    require(model != "gpt-4o-mini" or "reasoning_effort" not in body, "Unsupported parameter: 'reasoning_effort'")
    require(model != "gpt-6-luna" or body.get("temperature", 1) == 1, "Unsupported value: 'temperature'")
    require(model == "gpt-6-luna" or "prompt_cache_options" not in body, "Unsupported: 'prompt_cache_options'")
    require([each.get("role") for each in body["messages"]] == ["system", "user"], "messages: unexpected roles")
    for message in body["messages"]:
        require_fields(message, "message", ("role", "content"))
        for part in message["content"] if isinstance(message["content"], list) else ():
            marks = ("prompt_cache_breakpoint",) if "prompt_cache_options" in body else ()
            require_fields(part, "content", ("type", "text"), marks)
    if body.get("response_format") == {"type": "json_object"}:
        require("json" in str(body["messages"]).lower(), "messages must contain the word json")
    elif "response_format" in body:
        require_fields(body["response_format"], "response_format", ("type", "json_schema"))
        wrapper = body["response_format"]["json_schema"]
        require_fields(wrapper, "json_schema", ("name", "strict", "schema"))
        require(re.fullmatch(r"[\w-]{1,64}", wrapper["name"], re.ASCII), "json_schema.name: invalid")
        require(wrapper["schema"].get("type") == "object", "schema: the root must be an object")
        listed = _check_schema(wrapper["schema"], local=local)
        require(local or listed <= _MOST_ENUM_VALUES, "schema: too many enum values")


def _check_schema(schema: dict, *, local: bool) -> int:
    """Returns the number of enum values in it."""
    require_fields(schema, "schema", (), (*_KEYWORDS, *(_GRAMMAR_KEYWORDS if local else ())))
    require(schema.get("enum", True), "schema: an enum cannot be empty")
    require(local or "type" in schema or "anyOf" in schema, "schema: must have a type")
    if schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "schema: every object must be closed")
        require(schema.get("required") == list(schema["properties"]), "schema: every key must be required")
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("prefixItems", ())]
    inner += [schema["items"]] if "items" in schema else []
    return len(schema.get("enum", ())) + sum(_check_schema(each, local=local) for each in inner)
