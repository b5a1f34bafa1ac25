"""What a user can say about how files are to be read."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from traitgraph.errors import InputError, did_you_mean
from traitgraph.message import MetaValue
from traitgraph.rubric.model import META_PART
from traitgraph.rubric.scales import Scale

DateOrder: TypeAlias = Literal["dmy", "mdy"]

JSON_SHAPES = (
    *("claude-code", "codex", "gemini-cli", "copilot", "chatgpt", "claude-ai", "messages", "sharegpt"),
    *("inspect", "promptfoo", "batch", "mt-bench"),
)
TRACE_FORMATS = ("otlp", "spans", "langfuse", "langsmith", "phoenix", "mlflow", "agents-sdk", "jaeger")
FORMATS: tuple[str, ...] = ("csv", "tsv", "xlsx", "parquet", "json", "jsonl", "text", *JSON_SHAPES, *TRACE_FORMATS)
CONTEXT_ROLES = ("reference", "history", "system")
ROLES_KEPT_AS_META = ("case", *CONTEXT_ROLES)
"""Their columns change no id."""
ROLES = ("content", "prompt", "agent", "id", "time", "conversation", "evidence", "speaker", *ROLES_KEPT_AS_META)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read files: the flags of `ingest`, checked on creation, and the scales of imported scores."""

    format: str | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The column that plays each role. An empty name leaves the role unfilled."""
    final_only: bool = False
    subagents: bool = False
    actions: bool = False
    """Whether a turn that only calls tools is a message too."""
    no_context: bool = False
    """Whether to leave out the context, and with it all that tools gave."""
    keep_secrets: bool = False
    """Whether keys and passwords stay in the messages. Errors and notices never quote them."""
    set: Mapping[str, MetaValue] = field(default_factory=dict)
    """Values for every message, under `agent` or `meta.KEY`. They replace the file's own."""
    encoding: str | None = None
    date_order: DateOrder | None = None
    scales: Mapping[str, Scale] = field(default_factory=dict)
    """The traits whose `trait_<name>` columns are imported as scores."""
    takes_trace: Callable[[Sequence[Any], int], bool] | None = None
    """Is given each trace's spans and the start of the input's latest span, and says whether to read the trace."""

    def __post_init__(self) -> None:
        if self.format is not None:
            _require("--format", self.format, FORMATS)
        if self.date_order is not None:
            _require("--date-order", self.date_order, ("dmy", "mdy"))
        for role in self.mapping:
            _require("--map", role, ROLES)
        if self.mapping.get("content") == "":
            raise InputError("--map content= needs the name of a column.")
        for key, value in self.set.items():
            if key != "agent" and not (key.startswith(META_PART) and key.removeprefix(META_PART).strip()):
                raise InputError(f'--set takes agent=NAME or meta.KEY=VALUE; not "{key}".')
            if value is None or not str(value).strip():
                raise InputError(f"--set {key}= needs a value.")
        if "agent" in self.set and self.mapping.get("agent"):
            raise InputError("--set agent and --map agent both say who wrote the messages. Leave one out.")
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), encoding=self.encoding)
            except (LookupError, ValueError):
                raise InputError(
                    f'--encoding does not know "{self.encoding}". Usual ones are utf-8, utf-16, cp1252 and shift_jis.'
                ) from None


def _require(flag: str, value: str, known: tuple[str, ...]) -> None:
    if value not in known:
        raise InputError(f'{flag} takes {", ".join(known)}; not "{value}".{did_you_mean(value, known)}')
