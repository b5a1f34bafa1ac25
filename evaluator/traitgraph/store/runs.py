"""The record of runs: one for each command that judged or changed something."""

import getpass
import json
import secrets
import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, Literal, TypeAlias

from traitgraph.errors import InputError
from traitgraph.rubric.fingerprint import Fingerprint, JudgeIdentity, fingerprints
from traitgraph.rubric.model import Rubric
from traitgraph.store.catalog import version_of
from traitgraph.store.leases import all_leases
from traitgraph_graph.store import Store
from traitgraph_graph.values import plain

RunStatus: TypeAlias = Literal["running", "finished", "stopped", "waiting"]


@dataclass(frozen=True, kw_only=True)
class Run:
    """One command that judged or changed something."""

    id: str
    command: str
    """`ingest`, `rescore`, `accept`, `try`, `tune`, `undo`, `audit`, `calibrate`, `sample`, `correct`,
    `note`, `rename` or `delete`."""
    status: RunStatus
    started_at: datetime
    changed_at: datetime | None = None
    rubric: str | None = None
    rubric_version: str | None = None
    identity: JudgeIdentity | None = None
    traits: Sequence[str] = ()
    fingerprints: Sequence[Fingerprint] = ()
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
    """How many of the run's batches have yet to be collected."""
    undoes: str | None = None
    undone_by: str | None = None
    ended_at: datetime | None = None
    started_by: str | None = None
    """As user@machine."""
    alive: bool = False
    """Whether a command is at work on it now. One that is `running` and not alive was killed."""
    possibly_billed: int = 0
    """The calls that got no answer, and may have been billed all the same. `cost_usd` leaves them out."""


def new_run_id() -> str:
    """Return a random id, short enough to type."""
    return secrets.token_hex(5)


def list_runs(store: Store | None) -> list[Run]:
    """Return every run, newest first."""
    if store is None:
        return []
    runs = {row["run"]["id"]: _run(row["run"]) for row in plain(store.read("runs/list"))}
    for lease in all_leases(store):
        if run := runs.get(lease.run):
            died = replace(run, possibly_billed=run.possibly_billed + lease.unanswered)
            runs[run.id] = replace(run, alive=True) if lease.is_alive else died
    return list(runs.values())


def _run(properties: dict[str, Any]) -> Run:
    known = {field.name: properties[field.name] for field in fields(Run) if field.name in properties}
    if "identity" in known:
        known["identity"] = JudgeIdentity(**json.loads(known["identity"]))
    known["fingerprints"] = list(map(Fingerprint.stored, known.get("fingerprints", ())))
    return Run(**known)


def find_run(runs: Sequence[Run], abbreviation: str) -> Run:
    """Return the one run whose id starts like this."""
    found = [run for run in runs if abbreviation and run.id.startswith(abbreviation)]
    if not found:
        raise InputError(f'no run has an id that starts with "{abbreviation}". `traitgraph runs` lists them.')
    if len(found) > 1:
        raise InputError(f'"{abbreviation}" could be any of the runs {", ".join(run.id for run in found[:5])}.')
    return found[0]


def latest_change(runs: Sequence[Run], *, to: str) -> Run:
    """Return the latest run that changed scores, and is neither undone nor an undo."""
    candidates = [run for run in runs if run.changed and not run.undone_by and not run.undoes]
    if not candidates:
        raise InputError(f"there is no run left to {to}. `traitgraph runs` lists them.")
    return last_changed_first(candidates)[0]


def last_changed_first(runs: Sequence[Run]) -> list[Run]:
    """Return the runs by when they last set a score, the latest first. A resumed run may have started long before."""
    return sorted(runs, key=lambda run: run.changed_at or run.started_at, reverse=True)


def start_run(
    store: Store,
    run: str,
    command: str,
    *,
    rubric: Rubric | None = None,
    judge: JudgeIdentity | None = None,
    host: str | None = None,
    traits: Sequence[str] = (),
    versions: Sequence[str] = (),
    request: str | None = None,
    force: bool | None = None,
    arrangements: str | None = None,
) -> None:
    """Record that a run has begun, or goes on. `versions` are the ids of all the wordings that it uses."""
    properties: dict[str, object] = {
        "command": command,
        "request": request,
        "force": force,
        "arrangements": arrangements,
    }
    if rubric:
        properties |= {"rubric": rubric.name, "rubric_version": version_of(rubric), "traits": list(traits)}
    if judge:
        properties |= {
            "judge": judge.kind,
            "model": judge.model,
            "host": host,
            "identity": json.dumps(judge.as_stored()),
            "fingerprints": list(fingerprints(rubric, judge).values()) if rubric else None,
        }
    _start(store, run, properties, versions)


def start_undo(store: Store, run: str, *, undoes: str, original: Run) -> None:
    """Record that an undo has begun. `original` is the run whose scores are at stake, behind any chain of undos."""
    _start(
        store,
        run,
        {"command": "undo", "undoes": undoes, "rubric": original.rubric, "traits": list(original.traits)},
        (),
    )


def _start(store: Store, run: str, properties: Mapping[str, object], versions: Sequence[str]) -> None:
    store.write("runs/start", id=run, properties={**properties, "started_by": _who()}, versions=list(versions))


def _who() -> str:
    try:
        return f"{getpass.getuser()}@{socket.gethostname()}"
    except (KeyError, OSError):
        return socket.gethostname()  # A container's user may have no name.


def finish_run(store: Store, run: str, status: RunStatus) -> None:
    """Record how a run ended."""
    store.write("runs/finish", id=run, status=status)


def has_gaps(store: Store, run: str) -> bool:
    """Say whether a run asked for a score that it never got."""
    return bool(store.read("runs/has_gaps", id=run)[0]["found"])


def replaced_any(store: Store, run: str) -> bool:
    """Say whether any score that a run set took the place of another."""
    return bool(store.read("runs/replaced_any", id=run)[0]["found"])


def discard_if_idle(store: Store, run: str) -> bool:
    """Remove a re-score that made, set and submitted nothing, and say whether this was one."""
    return bool(store.write("runs/discard", id=run)[0]["discarded"])


def mark_runs_undone(store: Store, undone_by: Mapping[str, str | None]) -> None:
    """Record which undo each of these runs is undone by. `None` says that it stands again."""
    store.write("runs/mark_undone", marks=[{"run": run, "by": by} for run, by in undone_by.items()])
