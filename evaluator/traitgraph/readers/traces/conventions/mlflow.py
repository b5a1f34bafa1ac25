"""MLflow's attributes, each of which is JSON."""

from traitgraph.readers.traces.conventions.convention import Convention, kind_named

CONVENTION = Convention(
    kind=lambda span: kind_named(span.get("mlflow.spanType")),
    input=lambda span: span.get("mlflow.spanInputs"),
    output=lambda span: span.get("mlflow.spanOutputs"),
    how_to_record_text="Turn on MLflow's autolog for the model's library, and check any span processor that masks text",
    tool_definitions=("mlflow.chat.tools",),
    model=("mlflow.llm.model",),
    usage=("mlflow.chat.tokenUsage",),
)
