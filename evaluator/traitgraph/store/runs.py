"""The record of runs: one for each command that judged or changed something."""

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any, Literal, TypeAlias

from traitgraph.errors import InputError
from traitgraph.rubric.fingerprint import JudgeIdentity, fingerprints
from traitgraph.rubric.model import Rubric
from traitgraph.store.catalog import version_of
from traitgraph_graph.store import Store
from traitgraph_graph.values import plain

RunStatus: TypeAlias = Literal["running", "finished", "stopped", "waiting"]


@dataclass(frozen=True, kw_only=True)
class Run:
    id: str
    command: str
    """`ingest`, `rescore`, `accept`, `try`, `undo`, `audit` or `calibrate`."""
    status: RunStatus
    started_at: datetime
    changed_at: datetime | None = None
    rubric: str | None = None
    rubric_version: str | None = None
    identity: JudgeIdentity | None = None
    traits: Sequence[str] = ()
    fingerprints: Sequence[str] = ()
    """Of all the rubric's traits under this run's judge, wanted or not."""
    request: str | None = None
    """Identifies the command as it was given, so that repeating it can continue this run."""
    force: bool = False
    calls: int = 0
    changed: int = 0
    """How many scores it set."""
    cost_usd: float | None = None
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    batches: int = 0
    """Its batches that have yet to be collected."""
    undoes: str | None = None
    undone_by: str | None = None


def new_run_id() -> str:
    return secrets.token_hex(5)


def list_runs(store: Store | None) -> list[Run]:
    """Newest first."""
    return [_run(row["run"]) for row in plain(store.read("runs/list"))] if store else []


def _run(properties: dict[str, Any]) -> Run:
    known = {field.name: properties[field.name] for field in fields(Run) if field.name in properties}
    if "identity" in known:
        known["identity"] = JudgeIdentity(**json.loads(known["identity"]))
    return Run(**known)


def find_run(runs: Sequence[Run], abbreviation: str) -> Run:
    found = [run for run in runs if abbreviation and run.id.startswith(abbreviation)]
    if not found:
        raise InputError(f'no run has an id that starts with "{abbreviation}". `traitgraph runs` lists them.')
    if len(found) > 1:
        raise InputError(f'"{abbreviation}" could be any of the runs {", ".join(run.id for run in found[:5])}.')
    return found[0]


def latest_change(runs: Sequence[Run], *, to: str) -> Run:
    """The latest run that changed scores, and is neither undone nor an undo."""
    candidates = [run for run in runs if run.changed and not run.undone_by and not run.undoes]
    if not candidates:
        raise InputError(f"there is no run left to {to}. `traitgraph runs` lists them.")
    return max(candidates, key=lambda run: run.changed_at or run.started_at)


def describe_run(rubric: Rubric, judge: JudgeIdentity | None, traits: Sequence[str]) -> dict[str, object]:
    """The properties that say what a run judged by."""
    wording: dict[str, object] = {"rubric": rubric.name, "rubric_version": version_of(rubric), "traits": list(traits)}
    if judge is None:
        return wording
    return wording | {
        "judge": judge.kind,
        "model": judge.model,
        "identity": json.dumps(asdict(judge)),
        "fingerprints": list(fingerprints(rubric, judge).values()),
    }


def start_run(store: Store, run: str, command: str, properties: Mapping[str, object], versions: Sequence[str]) -> None:
    store.write("runs/start", id=run, properties={"command": command, **properties}, versions=list(versions))


def finish_run(store: Store, run: str, status: RunStatus) -> None:
    store.write("runs/finish", id=run, status=status)
