"""MLflow's attributes, each of which is JSON."""

from collections.abc import Mapping

from traitgraph.readers.traces.conventions.convention import Convention, SpanKind
from traitgraph.readers.values.json_values import as_text

_KINDS: Mapping[str, SpanKind] = {
    "CHAT_MODEL": "model_call",
    "LLM": "model_call",
    "TOOL": "tool",
    "AGENT": "agent",
    "CHAIN": "chain",
    "GUARDRAIL": "check",
    "EVALUATOR": "check",
}

CONVENTION = Convention(
    kind=lambda span: _KINDS.get(as_text(span.get("mlflow.spanType")).strip('"')),
    input=lambda span: span.get("mlflow.spanInputs"),
    output=lambda span: span.get("mlflow.spanOutputs"),
    how_to_record_text="Turn on MLflow's autolog for the model's library, and check any span processor that masks text",
    model=("mlflow.llm.model",),
    usage=("mlflow.chat.tokenUsage",),
)
