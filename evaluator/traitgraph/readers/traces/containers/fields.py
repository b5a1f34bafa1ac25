"""What containers share: keys in any spelling, OTLP's typed values, and attributes for a vendor's records."""

from collections.abc import Mapping

from traitgraph.readers.values.json_values import as_list, as_object, as_text, objects
from traitgraph.readers.values.storable import is_blank, plain

_TYPED = ("stringvalue", "intvalue", "doublevalue", "boolvalue", "arrayvalue", "kvlistvalue", "bytesvalue")


def by_plain_name(record: object) -> dict[str, object]:
    """Return a record's values by `plain` names, so that `traceId`, `trace_id` and `Trace ID` are one key."""
    return {plain(key): value for key, value in as_object(record).items() if isinstance(key, str) and len(key) < 200}


def attributes_in(value: object) -> dict[str, object]:
    """Return the attributes in an object, or in OTLP's list of keys and typed values."""
    if not isinstance(value, list) and isinstance(value, Mapping):
        return {str(key): inner for key, inner in value.items()}
    return {as_text(pair.get("key")): untyped(pair.get("value")) for pair in objects(value)}


def untyped(value: object) -> object:
    """Return what one of OTLP's typed values holds. Any other value is returned as it is."""
    if not isinstance(value, dict):
        return value
    if "stringValue" in value and len(value) == 1:
        return value["stringValue"]
    typed = by_plain_name(value)
    kind = next((kind for kind in _TYPED if typed.get(kind) is not None), None)
    if kind == "arrayvalue":
        return [untyped(item) for item in as_list(as_object(typed[kind]).get("values"))]
    if kind == "kvlistvalue":
        return attributes_in(as_object(typed[kind]).get("values"))
    if kind == "intvalue" and len(digits := as_text(typed[kind])) < 20 and digits.removeprefix("-").isdecimal():
        return int(digits)
    return typed[kind] if kind else None if typed.keys() <= {*_TYPED} else value


def vendor_attributes(
    *,
    kind: object = None,
    input: object = None,
    output: object = None,
    conversation: object = None,
    agent: object = None,
    model: object = None,
    version: object = None,
    input_tokens: object = None,
    output_tokens: object = None,
    environment: object = None,
    user: object = None,
    tags: object = None,
    metadata: object = None,
) -> dict[str, object]:
    """Return those of the values that are not blank, as OpenInference's attributes."""
    attributes = {
        "openinference.span.kind": kind,
        "input.value": input,
        "output.value": output,
        "session.id": conversation,
        "agent.name": agent,
        "llm.model_name": model,
        "service.version": version,
        "llm.token_count.prompt": input_tokens,
        "llm.token_count.completion": output_tokens,
        "deployment.environment.name": environment,
        "user.id": user,
        "tag.tags": tags or None,
        "metadata": metadata or None,
    }
    return {name: value for name, value in attributes.items() if not is_blank(value)}
