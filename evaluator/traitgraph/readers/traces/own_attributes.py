"""What an application says of its traces: the environment, the user, tags and attributes of its own."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from traitgraph.message import MetaValue
from traitgraph.readers.traces.conventions.convention import is_placeholder
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values import limits, storable
from traitgraph.readers.values.json_values import as_object, parsed

_USUAL_NAMES = {
    "environment": "deployment.environment.name deployment.environment langfuse.environment",
    "user_id": "user.id enduser.id langfuse.user.id mlflow.trace.user",
    "tags": "tag.tags langfuse.trace.tags logfire.tags",
}
_RENAMED = {attribute: name for name, attributes in _USUAL_NAMES.items() for attribute in attributes.split()}
# Where instrumentations put what the application hands them.
_HOLDER = re.compile(
    r"(?:(?:ai\.telemetry|langfuse\.trace|langfuse\.observation|langsmith)\.)?metadata(?:\.|\Z)"
    r"|traceloop\.association\.properties\."
)
_INSTRUMENTATIONS_OWN = re.compile(
    r"(?:gen_ai|llm|openinference|input|output|message|tool|agent|session|graph|embedding|retrieval|reranker|document"
    r"|ai|traceloop|langfuse|langsmith|mlflow|logfire|pydantic_ai|gcp|openai|anthropic|otel|telemetry|exception|error"
    r"|code|thread|process|host|os|http|url|net|network|server|client|rpc|db|operation|resource|service|span)(?:\.|\Z)"
    r"|(?:events|all_messages_events|final_result|model_request_parameters|model_name|agent_name|tools|scope)\Z"
    r"|ls_|lc_|langgraph_|checkpoint_|usage_metadata|resourceAttributes|attributes\Z"
)


def own_attributes(span: Span) -> dict[str, MetaValue]:
    """Return those of a span's attributes that are the application's own, each under the name that it has as meta."""
    found: dict[str, MetaValue] = {}
    for attribute, value in _unpacked(span.attributes):
        if name := _meta_name(attribute):
            value = parsed(value) if name == "tags" else value
            if isinstance(value, list | tuple) and all(isinstance(each, str | int | float) for each in value):
                value = ", ".join(map(storable.as_written, value))
            is_too_long = isinstance(value, str) and len(value) > limits.ATTRIBUTE_CHARACTERS
            is_plain = isinstance(value, str | int | float) and not (is_too_long or is_placeholder(value))
            if is_plain and (held := storable.meta_value(value)) is not None:
                found[name] = held
    return found


def _unpacked(attributes: Mapping[str, object], prefix: str = "", depth: int = 3) -> Iterator[tuple[str, object]]:
    """Yield attributes by their dotted names, with those in an object of metadata each by itself."""
    for key, value in attributes.items():
        name = f"{prefix}{key}"
        if len(name) < limits.NAME_BYTES and _may_be_own(name):
            inner = as_object(parsed(value) if _HOLDER.fullmatch(name) else value)
            yield from _unpacked(inner, f"{name}.", depth - 1) if inner and depth else [(name, value)]


@lru_cache(maxsize=4096)
def _may_be_own(attribute: str) -> bool:
    holder = _HOLDER.match(attribute)
    return attribute in _RENAMED or not _INSTRUMENTATIONS_OWN.match(attribute, holder.end() if holder else 0)


@lru_cache(maxsize=4096)
def _meta_name(attribute: str) -> str:
    holder = _HOLDER.match(attribute)
    return _RENAMED.get(attribute) or storable.snake_case(attribute[holder.end() if holder else 0 :])[:100]


def within_the_limit(attributes: Mapping[str, MetaValue]) -> dict[str, MetaValue]:
    """Return as many attributes as a message may have: the usual ones, and the rest in the order of their names."""
    names = sorted(attributes, key=lambda name: (name not in _USUAL_NAMES, name))
    return {name: attributes[name] for name in names[: limits.ATTRIBUTES]}
