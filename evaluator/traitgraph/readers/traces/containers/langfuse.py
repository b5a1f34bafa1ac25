"""Langfuse: a downloaded trace with its observations, or an export of the table of observations."""

from collections.abc import Iterator, Mapping

from traitgraph.readers.chats.turns import error_text
from traitgraph.readers.traces.containers.fields import by_plain_name, vendor_attributes
from traitgraph.readers.traces.span import WHOLE_TRACE, Span, id_or_none, nanoseconds, required_id
from traitgraph.readers.values.json_values import as_object, as_text, at, first, objects, parsed

_TYPES = ("GENERATION", "AGENT", "TOOL", "SPAN", "CHAIN", "EVENT", "RETRIEVER", "EMBEDDING", "EVALUATOR", "GUARDRAIL")
_SYSTEM = "gen_ai.system_instructions"


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is an observation, or a trace that holds some."""
    return any(map(_is_observation, _observations(record) or [record]))


def spans(record: Mapping[str, object]) -> Iterator[Span]:
    """Yield a span for each observation, and one for what is said of the whole trace."""
    observations = _observations(record)
    if observations:
        trace = by_plain_name(record.get("trace") or record)
        about = vendor_attributes(
            kind="CHAIN",
            input=trace.get("input"),
            output=trace.get("output"),
            conversation=trace.get("sessionid"),
            agent=trace.get("name"),
            version=first(trace, "version", "release"),
            **_said_by_the_application(trace),
        )
        trace_id = required_id(trace.get("id") or observations[0].get("traceId"), "trace")
        yield Span(trace_id=trace_id, id=WHOLE_TRACE, attributes=about)
    for observation in observations or [record]:
        yield from _observed(by_plain_name(observation))


def _said_by_the_application(fields: Mapping[str, object]) -> dict[str, object]:
    return {
        "environment": fields.get("environment"),
        "user": fields.get("userid"),
        "tags": first(fields, "tags", "tracetags"),
        "metadata": fields.get("metadata"),
    }


def _observations(record: Mapping[str, object]) -> list[Mapping[str, object]]:
    # A download lists them twice.
    return objects(record.get("observations")) or objects(at(record, "trace", "observations"))


def _is_observation(record: Mapping[str, object]) -> bool:
    fields = by_plain_name(record)
    is_typed = as_text(fields.get("type")).strip().upper() in _TYPES
    return is_typed and {"id", "traceid", "starttime"} <= fields.keys()


def _observed(fields: Mapping[str, object]) -> Iterator[Span]:
    trace_id = required_id(fields.get("traceid"), "trace")
    usage = as_object(parsed(first(fields, "usagedetails", "usage")))
    # Langfuse keeps there those of a span's attributes that it has no column for.
    system = at(parsed(at(parsed(fields.get("metadata")), "attributes")), _SYSTEM)
    if about := vendor_attributes(agent=fields.get("tracename")):
        yield Span(trace_id=trace_id, id=WHOLE_TRACE, attributes=about)
    yield Span(
        trace_id=trace_id,
        id=required_id(fields.get("id"), "span"),
        parent_id=id_or_none(fields.get("parentobservationid")),
        name=as_text(fields.get("name")),
        start=nanoseconds(fields.get("starttime")),
        end=nanoseconds(fields.get("endtime")),
        failed=fields.get("level") == "ERROR",
        error=error_text(fields.get("statusmessage")) if fields.get("level") == "ERROR" else None,
        attributes=vendor_attributes(
            kind=fields.get("type"),
            input=fields.get("input"),
            output=fields.get("output"),
            conversation=fields.get("sessionid"),
            model=first(fields, "model", "providedmodelname"),
            version=first(fields, "version", "release"),
            input_tokens=usage.get("input") or fields.get("inputusage") or None,
            output_tokens=usage.get("output") or fields.get("outputusage") or None,
            **_said_by_the_application(fields),
        )
        | ({_SYSTEM: system} if system else {}),
    )
