"""Results as JSON values: the shapes that `--json` prints."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, time
from math import isfinite
from typing import Any

from traitgraph.agreement.calibrating import Calibration
from traitgraph.audit import Audit
from traitgraph.discovery.running import Discovery
from traitgraph.intake.counts import Intake
from traitgraph.replay.results import ReplayResult
from traitgraph.runs.plan import Plan
from traitgraph.scoring.outcome import Outcome
from traitgraph.trying.cases import CaseResults
from traitgraph.trying.survey import Survey
from traitgraph.trying.trial import Trial
from traitgraph.tuning.running import Tuning


def as_document(result: object, *, last_only: bool = False) -> Any:
    """Return a result, a plan or a query's value as `--json` prints it. `last_only` takes `deep`'s last reply alone."""
    match result:
        case Plan():
            return {"run": None, "dry_run": True, "failed": 0} | _with_intake(result, result.intake)
        case Outcome():
            return _with_intake(result, result.intake) | _some(result, "cache_hit_rate")
        case Trial():
            spent = _some(result.outcome, "calls", "reused", "failed", "cost_usd")
            return _plain(result) | spent | _some(result, "spillover")
        case Audit():
            return _plain(result) | _some(result.outcome, "run", "calls", "reused", "failed", "cost_usd")
        case Tuning() | Discovery() | ReplayResult():
            return _plain(result) | _some(result.outcome, "run", "calls", "failed", "cost_usd")
        case Survey():
            return _plain(result.last if last_only else result) | _some(result.outcome, "judge", "cost_usd")
        case CaseResults():
            return _plain(result) | _some(result, "passed", "missed")
        case Calibration():
            return _plain(result) | _some(result, "rejected")
    return _plain(result)


def _plain(value: object) -> Any:
    """Turn dataclasses into objects without their private fields, and what JSON has no word for into text or null."""
    match value:
        case float():
            return value if isfinite(value) else None
        case None | str() | int():
            return value
        case date() | time():
            return value.isoformat()
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case Iterable():
            return [_plain(item) for item in value]
    if is_dataclass(value):
        return _some(value, *(each.name for each in fields(value) if not each.name.startswith("_")))
    return str(value)


def _some(value: object, *names: str) -> dict[str, Any]:
    return {name: _plain(getattr(value, name)) for name in names}


def _with_intake(run: Plan | Outcome, intake: Intake | None) -> dict[str, Any]:
    """Put what was read beside the run's own figures. Only a plan previews messages."""
    document = _plain(run) | (_plain(intake) if intake else {})
    if intake and isinstance(run, Plan):
        preview = [_some(each, "agent", "created_at", "prompt", "content") for each in intake.preview]
        document["preview"] = preview
    else:
        document.pop("preview", None)
        document.pop("preview_turns", None)
    return {key: value for key, value in document.items() if key != "intake"}
