"""The attributes that Langfuse's SDKs send over OTLP."""

from traitgraph.readers.traces.conventions.convention import Convention, kind_named

CONVENTION = Convention(
    kind=lambda span: kind_named(span.get("langfuse.observation.type")),
    input=lambda span: span.get("langfuse.observation.input"),
    output=lambda span: span.get("langfuse.observation.output"),
    how_to_record_text="Leave capture_input and capture_output on, and check Langfuse's mask function",
    conversation=("langfuse.session.id",),
    model=("langfuse.observation.model.name",),
    version=("langfuse.version", "langfuse.release"),
    usage=("langfuse.observation.usage_details",),
)
