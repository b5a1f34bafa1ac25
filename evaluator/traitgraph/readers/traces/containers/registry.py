"""Lists the containers, and finds the one that a record is in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from traitgraph.readers.traces.containers import (
    agents_sdk,
    jaeger,
    langfuse,
    langsmith,
    mlflow,
    otlp,
    phoenix,
    span_list,
)
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values.json_values import as_list, as_object
from traitgraph.readers.values.reading import BadRecord


class Container(NamedTuple):
    """One way of putting spans in a file."""

    format: str
    recognises: Callable[[Mapping[str, object]], bool]
    spans: Callable[[Mapping[str, object]], Iterator[Span | BadRecord]]
    how_to_record_text: str | None = None
    """For a vendor's own records. For the others it depends on the convention."""


_CONTAINERS = (
    Container("otlp", otlp.recognises, otlp.spans),
    Container(
        "agents-sdk",
        agents_sdk.recognises,
        agents_sdk.spans,
        "The Agents SDK exports no text for the Responses API: trace it with "
        'openinference-instrumentation-openai-agents, or call set_default_openai_api("chat_completions"). '
        "Leave trace_include_sensitive_data on",
    ),
    Container(
        "langfuse",
        langfuse.recognises,
        langfuse.spans,
        "Export the input and output columns too, and leave capture_input and capture_output on",
    ),
    Container(
        "langsmith", langsmith.recognises, langsmith.spans, "Unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS"
    ),
    Container("jaeger", jaeger.recognises, jaeger.spans),
    Container("mlflow", mlflow.recognises, mlflow.spans),
    Container("phoenix", phoenix.recognises, phoenix.spans),
    Container("spans", span_list.recognises, span_list.spans),
)
BY_FORMAT = {container.format: container for container in _CONTAINERS}
_PAGE_KEYS = ("data", "spans", "runs", "traces")


def container_of(record: object) -> Container | None:
    """Return the container that recognises the record, if one does."""
    return next((container for container in _CONTAINERS if container.recognises(as_object(record))), None)


def items_in(value: object) -> Sequence[object]:
    """Return the items of a page that an API returned, or else the value as the only item."""
    pages = (as_list(page) for page in (value, *(as_object(value).get(key) for key in _PAGE_KEYS)))
    return next((page for page in pages if page and container_of(page[0]) and not container_of(value)), [value])
