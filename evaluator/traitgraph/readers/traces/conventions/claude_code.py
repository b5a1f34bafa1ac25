"""Claude Code's own spans. They hold its tools, but not its replies."""

from collections.abc import Mapping, Sequence

from traitgraph.readers.traces.conventions.convention import Convention, SpanKind
from traitgraph.readers.traces.span import Span

_KINDS: Mapping[str, SpanKind] = {"claude_code.tool": "tool", "claude_code.llm_request": "model_call"}
_ARGUMENTS = {"full_command": "command", "file_path": "file_path", "subagent_type": "subagent_type"}


def with_failed_tools(spans: Sequence[Span]) -> Sequence[Span]:
    """Return the spans, with each tool's error moved up from the span of its execution, which alone records it."""
    errors = {span.parent_id: span.error for span in spans if span.failed and span.name == "claude_code.tool.execution"}
    return [span._replace(failed=True, error=errors[span.id]) if span.id in errors else span for span in spans]


def _arguments(span: Span) -> object:
    return {name: value for attribute, name in _ARGUMENTS.items() if (value := span.get(attribute))}


def _result(span: Span) -> object:
    outputs = (event.attributes.get("output") for event in span.events if event.name == "tool.output")
    return next(outputs, None) or (span.error if _KINDS.get(span.name) == "tool" else None)


CONVENTION = Convention(
    kind=lambda span: _KINDS.get(span.name),
    input=_arguments,
    output=_result,
    name=lambda span: span.get("tool_name") or span.name,
    how_to_record_text="Claude Code's spans hold no replies: to score each one, ingest its session files",
)
