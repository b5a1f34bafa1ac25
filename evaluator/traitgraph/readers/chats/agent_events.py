"""Records that no rule about speakers can explain: pydantic-ai's messages, and events of actions and observations."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.chats.providers import ApiMessage
from traitgraph.readers.values.json_values import as_object, as_text, at, first, objects

_ROLES_OF_PARTS = {"system-prompt": "system", "user-prompt": "user"}
_BOOKKEEPING = ("agent_state_changed", "change_agent_state", "recall", "null", "condensation")


def is_event(record: Mapping[str, object]) -> bool:
    """Return whether the record is one that `said_in_event` reads."""
    return _has_parts(record) or (
        record.get("source") in ("user", "agent", "environment")
        and (("args" in record and bool(as_text(record.get("action")))) or bool(as_text(record.get("observation"))))
        and ("action" in record) != ("observation" in record)
    )


def said_in_event(record: Mapping[str, object]) -> list[ApiMessage]:
    """Return what was said and done in the record, as `role` and `content`."""
    return list(_said_in_parts(record) if _has_parts(record) else _said_in_action(record))


def _has_parts(record: Mapping[str, object]) -> bool:
    return "kind" in record and any("part_kind" in part for part in objects(record.get("parts")))


def _said_in_parts(record: Mapping[str, object]) -> Iterator[ApiMessage]:
    if record.get("instructions"):
        yield {"role": "system", "content": record["instructions"]}
    texts, calls = [], []
    for part in objects(record["parts"]):
        kind, call_id = as_text(part.get("part_kind")), part.get("tool_call_id")
        if kind in _ROLES_OF_PARTS:
            yield {"role": _ROLES_OF_PARTS[kind], "content": part.get("content")}
        elif kind.endswith("tool-return") or kind == "retry-prompt":
            failed = kind == "retry-prompt"
            yield {"role": "tool", "content": part.get("content"), "tool_call_id": call_id, "error": failed}
        elif kind.endswith("tool-call"):
            calls.append({"name": part.get("tool_name"), "arguments": part.get("args"), "id": call_id})
        elif kind == "text":
            texts.append(part.get("content"))
    if record["kind"] == "response":
        about = {"model": record.get("model_name"), "timestamp": record.get("timestamp")}
        yield {"role": "assistant", "content": texts, "tool_calls": calls, **about}


def _said_in_action(record: Mapping[str, object]) -> Iterator[ApiMessage]:
    action, arguments = record.get("action"), as_object(record.get("args"))
    text = first(arguments, "content", "final_thought") or record.get("message")
    about = {"model": at(record, "tool_call_metadata", "model_response", "model"), "timestamp": record.get("timestamp")}
    if first(record, "action", "observation") in _BOOKKEEPING:
        return
    if action is None:
        yield {"role": "tool", "content": first(record, "content", "message"), "tool_call_id": record.get("cause")}
    elif action == "system":
        yield {"role": "system", "content": text}
    elif record["source"] != "agent":
        yield from [{"role": "user", "content": text}] if action == "message" else []
    elif action in ("message", "finish"):
        yield {"role": "assistant", "content": text, **about}
    else:
        # Here `thought` is what the model wrote beside its call, which the user is shown.
        shown = None if action == "think" else arguments.get("thought")
        given = {key: value for key, value in arguments.items() if key != "thought"}
        call = {"name": action, "arguments": given, "id": record.get("id")}
        yield {"role": "assistant", "content": shown, "tool_calls": [call], **about}
