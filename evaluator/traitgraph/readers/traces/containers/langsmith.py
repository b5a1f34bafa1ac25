"""LangSmith's runs: whole, nested under `child_runs`, or split into a `post` and a `patch`."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.chats.turns import error_text
from traitgraph.readers.traces.containers.fields import by_plain_name, vendor_attributes
from traitgraph.readers.traces.span import Span, id_or_none, nanoseconds, required_id
from traitgraph.readers.values.json_values import as_list, as_object, as_text, at, first, objects, parsed

_RUN_TYPES = ("llm", "chain", "tool", "retriever", "embedding", "prompt", "parser")


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is a run, or an update to one."""
    fields = by_plain_name(record)
    is_run = fields.get("runtype") in _RUN_TYPES and ("inputs" in fields or "outputs" in fields)
    return "id" in fields and (is_run or "dottedorder" in fields or fields.get("operation") == "patch")


def spans(record: Mapping[str, object]) -> Iterator[Span]:
    """Yield a span for the run, and for each run nested in it."""
    waiting: list[tuple[Mapping[str, object], Span | None]] = [(record, None)]
    while waiting:
        run, parent = waiting.pop()
        yield (span := _span(by_plain_name(run), parent))
        waiting += [(child, span) for child in objects(run.get("child_runs"))]


def _span(run: Mapping[str, object], parent: Span | None) -> Span:
    metadata = as_object(at(parsed(run.get("extra")), "metadata") or parsed(run.get("metadata")))
    parent_id = id_or_none(run.get("parentrunid")) or (parent.id if parent else None)
    # The dotted order starts with the root's time and id, and the root's id is the trace's.
    root = as_text(run.get("dottedorder")).partition(".")[0].partition("Z")[2]
    return Span(
        trace_id=required_id(
            run.get("traceid") or root or (parent and parent.trace_id) or parent_id or run.get("id"), "trace"
        ),
        id=required_id(run.get("id"), "span"),
        parent_id=parent_id,
        name=as_text(run.get("name")),
        start=nanoseconds(run.get("starttime")),
        end=nanoseconds(run.get("endtime")),
        failed=bool(run.get("error")),
        error=error_text(run.get("error")),
        attributes=vendor_attributes(
            kind=as_text(run.get("runtype")).upper(),
            input=run.get("inputs") or None,
            output=run.get("outputs") or None,
            # Not the run's own `session_id`, which is its project.
            conversation=first(metadata, "thread_id", "session_id", "conversation_id"),
            agent=metadata.get("lc_agent_name"),
            model=metadata.get("ls_model_name"),
            version=metadata.get("revision_id"),
            input_tokens=run.get("prompttokens") or at(metadata, "usage_metadata", "input_tokens"),
            output_tokens=run.get("completiontokens") or at(metadata, "usage_metadata", "output_tokens"),
            # LangChain tags each step with its number, which says nothing of the trace.
            tags=[tag for tag in as_list(parsed(run.get("tags"))) if ":step:" not in as_text(tag)],
            metadata=metadata,
        ),
    )
