"""What the Messages API refuses in the body of a request."""

import re
from collections.abc import Collection

from tests.fake_claude.models import MODELS, UNLISTED, Model
from tests.fake_claude.rejection import require, require_fields
from tests.fake_claude.schema_rules import check_schemas

_OPTIONAL = {
    *("cache_control", "container", "diagnostics", "inference_geo", "metadata", "output_config", "service_tier"),
    *("speed", "stop_sequences", "stream", "system", "thinking", "tool_choice", "tools"),
}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_SURROGATE = re.compile("[\ud800-\udfff]")


def check(body: dict, extra_models: Collection[str], *, batch: bool) -> Model:
    require_fields(body, "body", ("model", "max_tokens", "messages"), _OPTIONAL)
    name, limit = body["model"], body["max_tokens"]
    require(isinstance(name, str), "model: must be a string")
    require(name in MODELS or name in extra_models, f"model: {name}", 404)
    model = MODELS.get(name, UNLISTED)
    require(type(limit) is int and 0 <= limit <= 128_000, "max_tokens: must be an integer from 0 to 128000")
    require(not (batch and (body.get("stream") or "speed" in body)), "stream and speed are not allowed in a batch")
    require_fields(body.get("metadata", {}), "metadata", (), ("user_id",))

    _check_output(body.get("output_config", {}), model)
    _check_thinking(body, model)
    _check_tools(body, model)
    _check_turns(body, model)
    _check_breakpoints(body)
    schema = schema_of(body)
    require(limit or not (schema or batch or body.get("stream")), "max_tokens: 0 with a schema, a stream or a batch")
    strict = [tool["input_schema"] for tool in body.get("tools", ()) if tool.get("strict")]
    require(len(strict) <= 20, "tools: more than 20 are strict")
    check_schemas(strict if schema is None else [schema, *strict])
    return model


def blocks(content: str | list[dict]) -> list[dict]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def prompt_blocks(body: dict) -> list[dict]:
    """In the order in which they are cached."""
    turns = (block for turn in body["messages"] for block in blocks(turn["content"]))
    return [*body.get("tools", ()), *blocks(body.get("system", [])), *turns]


def schema_of(body: dict) -> dict | None:
    return (body.get("output_config", {}).get("format") or {}).get("schema")


def thinks(body: dict, model: Model) -> bool:
    return body["thinking"]["type"] in ("adaptive", "enabled") if "thinking" in body else model.thinks_unasked


def _check_output(config: dict, model: Model) -> None:
    require_fields(config, "output_config", (), ("effort", "format"))
    if config.get("effort") is not None:
        require(model.effort, "output_config.effort: not supported by this model")
        require(config["effort"] in _EFFORTS, f"output_config.effort: must be one of {', '.join(_EFFORTS)}")
    if config.get("format") is not None:
        require_fields(config["format"], "output_config.format", ("type", "schema"))
        require(config["format"]["type"] == "json_schema", "output_config.format.type: must be json_schema")


def _check_thinking(body: dict, model: Model) -> None:
    if "thinking" not in body:
        return
    thinking = body["thinking"]
    require_fields(thinking, "thinking", ("type",), ("display", "budget_tokens"))
    kind = thinking["type"]
    require(kind in model.thinking, f"thinking.type: {kind} is not supported by this model")
    require(("budget_tokens" in thinking) == (kind == "enabled"), "thinking.budget_tokens: goes with type enabled")
    require(thinking.get("display") in (None, "omitted", "summarized"), "thinking.display: unknown value")
    if kind == "enabled":
        require(1024 <= thinking["budget_tokens"] < body["max_tokens"], "thinking.budget_tokens: out of range")
    if kind == "between_tools" or (kind == "disabled" and "opus" in body["model"]):
        effort = body.get("output_config", {}).get("effort")
        require(effort not in ("xhigh", "max"), f"output_config.effort: {effort} needs thinking")


def _check_tools(body: dict, model: Model) -> None:
    for tool in body.get("tools", ()):
        require_fields(tool, "tools", ("name", "input_schema"), ("description", "strict", "cache_control", "type"))
    choice = body.get("tool_choice", {"type": "auto"})
    require_fields(choice, "tool_choice", ("type",), ("name", "disable_parallel_tool_use"))
    require(choice["type"] in ("auto", "none", "any", "tool"), "tool_choice.type: unknown value")
    if choice["type"] in ("any", "tool"):
        budgeted = body.get("thinking", {}).get("type") == "enabled"
        require(model.forced_tools and not budgeted, "tool_choice: this model cannot be made to call a tool")


def _check_turns(body: dict, model: Model) -> None:
    turns = body["messages"]
    require(isinstance(turns, list) and turns, "messages: at least one message is required")
    if "system" in body:
        _check_content(body["system"], "system")
    for turn in turns:
        require_fields(turn, "messages", ("role", "content"))
        require(turn["role"] in ("user", "assistant"), "messages.role: must be user or assistant")
        require(turn["content"], "messages.content: must not be empty")
        _check_content(turn["content"], "messages.content")
    if turns[-1]["role"] == "assistant":
        require(model.prefill and not thinks(body, model), "messages: the last turn must be the user's")


def _check_content(content: object, where: str) -> None:
    require(isinstance(content, str | list), f"{where}: must be a string or a list")
    for block in blocks(content):
        require(isinstance(block, dict), f"{where}: a block must be an object")
        require(block.get("type") == "text", f"{where}: a block of type {block.get('type')} is not accepted")
        require_fields(block, where, ("type", "text"), ("cache_control", "citations"))
        text = block["text"]
        require(isinstance(text, str) and text and not text.isspace(), f"{where}: text must not be blank")
        require(where == "system" or not _SURROGATE.search(text), f"{where}: lone surrogate")


def _check_breakpoints(body: dict) -> None:
    marks = [holder["cache_control"] for holder in (*prompt_blocks(body), body) if holder.get("cache_control")]
    require(len(marks) <= 4, "cache_control: at most 4 breakpoints")
    for mark in marks:
        require_fields(mark, "cache_control", ("type",), ("ttl",))
        require(mark["type"] == "ephemeral", "cache_control.type: must be ephemeral")
        require(mark.get("ttl", "5m") in ("5m", "1h"), "cache_control.ttl: must be 5m or 1h")
    ttls = [mark.get("ttl", "5m") for mark in marks]
    require(ttls == sorted(ttls), "cache_control.ttl: 1h must come before 5m")
