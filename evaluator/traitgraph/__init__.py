"""A build system for LLM-judge scores. The public API is `__all__`; everything else is private."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from traitgraph.errors import InputError, TraitgraphError
    from traitgraph.judges.protocol import Answer, Detection, Failed, Judge, Receipt, Refused, Request, Score, Scored
    from traitgraph.project import Project
    from traitgraph.rubric.fingerprint import JudgeIdentity
    from traitgraph.runs.outcome import Interrupted, Outcome
    from traitgraph.runs.plan import Plan
    from traitgraph.selection import Selection
    from traitgraph_graph.errors import StoreError

__all__ = [
    "Answer",
    "Detection",
    "Failed",
    "InputError",
    "Interrupted",
    "Judge",
    "JudgeIdentity",
    "Outcome",
    "Plan",
    "Project",
    "Receipt",
    "Refused",
    "Request",
    "Score",
    "Scored",
    "Selection",
    "StoreError",
    "TraitgraphError",
]

# Imported on first use, so that `traitgraph --help` does not wait for the database driver.
_HOMES = {
    "InputError": "traitgraph.errors",
    "TraitgraphError": "traitgraph.errors",
    "Project": "traitgraph.project",
    "JudgeIdentity": "traitgraph.rubric.fingerprint",
    "Interrupted": "traitgraph.runs.outcome",
    "Outcome": "traitgraph.runs.outcome",
    "Plan": "traitgraph.runs.plan",
    "Selection": "traitgraph.selection",
    "StoreError": "traitgraph_graph.errors",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'traitgraph' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "traitgraph.judges.protocol")), name)

    def __dir__() -> list[str]:
        return __all__
