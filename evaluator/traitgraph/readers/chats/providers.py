"""Finds the messages in providers' requests and responses, and gives them one form: `role` and `content`.

The shapes are those of OpenAI's two APIs, Anthropic, Gemini, Bedrock, Ollama, LangChain and OpenTelemetry.
"""

import re
from collections.abc import Mapping
from typing import TypeAlias

from traitgraph.readers.chats.blocks import CALL_TYPES, RESULT_TYPES, text_of
from traitgraph.readers.chats.turns import ROLES, within_limit
from traitgraph.readers.values.json_values import as_list, as_object, as_text, at, first, objects, parsed
from traitgraph.readers.values.storable import as_written

ApiMessage: TypeAlias = Mapping[str, object]

_SPEAKER_KEYS = ("role", "from", "speaker", "sender", "author", "type")
_SAID_KEYS = ("content", "parts", "value", "text", "message")
_BARE_ITEMS = (*CALL_TYPES, *RESULT_TYPES, "reasoning", "item_reference", "file_search_call", "code_interpreter_call")
_SYSTEM_KEYS = ("system", "system_instruction", "systemInstruction", "instructions")
# Keys that hold a response and nothing else, from the HTTP envelope inward.
_WRAPPERS = ("body", "response", "result", "output", "message")
_TRANSCRIPT_SPEAKER = re.compile(r"(?:\A\s*|\r?\n\r?\n)(Human|Assistant): ?")


def api_message(item: object) -> ApiMessage | None:
    """Return a turn, however its library spells it, as `role` and `content`. `None` if the item is no turn."""
    if not (item := as_object(item)):
        return None
    if len(item) == 2 and "parts" in item and isinstance(role := item.get("role"), str) and role in ROLES:
        # OpenTelemetry's form, in which each request repeats all of its conversation.
        return {**item, "content": first(item, "parts"), "tool_calls": None, "error": False}
    if "lc" in item and isinstance(item.get("kwargs"), Mapping):
        class_name = as_text(next(reversed(as_list(item.get("id"))), None))
        item = {"type": class_name.partition("Message")[0], **as_object(item["kwargs"])}
    elif "data" in item and "content" in as_object(item["data"]):
        item = {"type": item.get("type"), **as_object(item["data"])}
    if item.get("type") in _BARE_ITEMS and not item.get("role"):
        return {key: value for key, value in item.items() if key != "role"}
    role = _role_in(item)
    calls = item.get("tool_calls") or at(item, "additional_kwargs", "tool_calls")
    if role is None or (not calls and not item.get("function_call") and item.keys().isdisjoint(_SAID_KEYS)):
        return None
    if "content" in item and any(
        block.get("type") in ("tool_use", *CALL_TYPES) for block in objects(item.get("content"))
    ):
        # LangChain lists the calls again beside the provider's blocks.
        calls = None
    failed = item.get("error") or item.get("status") == "error"
    return {**item, "role": role, "content": first(item, *_SAID_KEYS), "tool_calls": calls, "error": failed}


def _role_in(item: Mapping[str, object]) -> str | None:
    for key in _SPEAKER_KEYS:
        if (spelled := as_text(item.get(key)).strip().lower().removesuffix("messagechunk")) in ROLES:
            return spelled
    return None


def turn_list(value: object) -> list[ApiMessage] | None:
    """Return the turns of a list of them or of its JSON, or `None` if the value is anything else."""
    items = as_list(parsed(value))
    # LangChain sends a batch of one conversation.
    items = as_list(items[0]) if len(items) == 1 and objects(items[0]) else items
    if not items or (opening := api_message(items[0])) is None:
        return None
    # A later turn with an unknown role is kept, so that reading it names the fault.
    return [opening, *[api_message(item) or as_object(item) for item in items[1:]]]


def dialogue_in(cell: object) -> list[ApiMessage] | None:
    """Return the turns of a cell in which both the user and the assistant speak, or `None` for any other cell."""
    value = parsed(cell)
    if isinstance(value, str) and _TRANSCRIPT_SPEAKER.match(value):
        _, *parts = _TRANSCRIPT_SPEAKER.split(value)
        turns = [{"role": who.lower(), "content": text} for who, text in zip(parts[::2], parts[1::2], strict=True)]
        said = turn_list(turns) if parts[0] == "Human" else None
    else:
        inner_lists = (turn_list(inner) for inner in as_object(value).values() if not isinstance(inner, str))
        said = None if isinstance(value, str) else request_in(value) or next(filter(None, inner_lists), None)
    return said if said and {"user", "assistant"} <= {ROLES.get(as_text(turn.get("role"))) for turn in said} else None


def request_in(value: object) -> list[ApiMessage] | None:
    """Return the turns that a request sends, with its system prompt first, or `None` if the value is no request."""
    value = parsed(value)
    if not isinstance(value, (dict, Mapping)):
        return turn_list(value)
    if single := api_message(value.get("new_message") or value):
        return [single]
    request = as_object(value.get("body") or value.get("params")) or value
    said = next(
        filter(None, (turn_list(request.get(key)) for key in ("messages", "contents", "input", "prompt"))), None
    )
    system = first(request, *_SYSTEM_KEYS) or first(as_object(request.get("config")), *_SYSTEM_KEYS)
    if (
        said is None
        and (system or "model" in request)
        and (asked := text_of(first(request, "prompt", "input") or _bare(request)))
    ):
        said = [{"role": "user", "content": asked}]
    if said is None and (parts := [turn["parts"] for turn in objects(request.get("contents")) if "parts" in turn]):
        said = [{"role": "user", "content": each} for each in parts]
    return said and [*([{"role": "system", "content": at(system, "parts") or system}] if system else []), *said]


def _bare(request: Mapping[str, object]) -> list[str]:
    """Return Gemini's `contents` where they are bare text, and not turns."""
    contents = request.get("contents")
    return [text for text in as_list(contents) or [contents] if isinstance(text, str)]


def response_in(value: object) -> list[ApiMessage] | None:
    """Return what the assistant says in a provider's response, or `None` if the value is none.

    An agent's own answer in JSON is none, even if it has a key such as `message` or `content`.
    """
    value = parsed(value)
    if isinstance(value, list | tuple):
        return _response_in_list(objects(value[0]) if len(value) == 1 and objects(value[0]) else objects(value))
    if not isinstance(value, Mapping):
        return None
    if own := api_message(value):
        is_spelled_as_an_api_would = "role" in value or "lc" in value or value.get("type") == "ai"
        return [own] if is_spelled_as_an_api_would and _is_assistants(own) else None
    if "parts" in as_object(value.get("content")):
        return [{"role": "assistant", "content": at(value, "content", "parts")}]
    if "model" in value and "done" in value and isinstance(value.get("response"), str):
        return [{"role": "assistant", "content": value["response"]}]
    inner = (value.get(key) for key in ("choices", "candidates", "generations", *_WRAPPERS))
    return next(filter(None, (response_in(each) for each in inner if not isinstance(each, str))), None)


def tool_definitions_in(request: object) -> str | None:
    """Return the tools that a request offers, as a JSON list, or `None` if it defines none."""
    if not (outer := as_object(parsed(request))):
        return None
    holders = (outer, *(as_object(outer.get(key)) for key in ("body", "params", "config", "toolConfig")))
    offered = [as_list(parsed(holder[key])) for holder in holders for key in ("tools", "functions") if key in holder]
    tools = next(filter(None, (objects([*map(parsed, each)]) for each in offered)), None)
    return within_limit(as_written(tools)) if tools else None


def response_field(value: object, *keys: str) -> object:
    """Return the first of these keys that a response has, looking through the envelopes around it."""
    response = as_object(parsed(value))
    while response:
        if (found := first(response, *keys)) is not None:
            return found
        response = next(filter(None, (as_object(response.get(key)) for key in (*_WRAPPERS, "llm_output"))), {})
    return None


def _is_assistants(message: ApiMessage) -> bool:
    return ROLES.get(as_text(message.get("role")), "assistant") == "assistant"


def _response_in_list(items: list[Mapping[str, object]]) -> list[ApiMessage] | None:
    if not items:
        return None
    if said := turn_list(items):
        return said if all(map(_is_assistants, said)) else None
    if items[0].get("type") in ("text", "output_text", "thinking", "tool_use") and all(
        "type" in each for each in items
    ):
        has_blocks = text_of(items) or any(each["type"] == "tool_use" for each in items)
        return [{"role": "assistant", "content": items}] if has_blocks else None
    choices: list[ApiMessage] = []
    for choice in items:
        is_completion = "text" in choice and ("finish_reason" in choice or "generation_info" in choice)
        completion = [{"role": "assistant", "content": choice["text"]}] if is_completion else []
        choices += response_in(choice) or completion
    return choices or None
