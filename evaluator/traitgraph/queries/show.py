"""One message in full: its text, and each trait's score, explanation, quotes and history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from traitgraph.judges.protocol import Detection
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING, State
from traitgraph.runs.refresh import SIGNALS
from traitgraph.selection import resolve
from traitgraph.store.evaluations import promotions_of, standing
from traitgraph.store.runs import list_runs
from traitgraph.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Step:
    """One time that a trait's score was set."""

    run: str
    command: str
    score: float | None
    fingerprint: str
    judge: str | None
    model: str | None
    tier: str | None
    explanation: str | None
    undone: bool


@dataclass(frozen=True, kw_only=True)
class ShownTrait:
    score: float | None
    state: State | None
    """`None` for a trait that no rubric names any more."""
    screen: bool
    run: str | None
    explanation: str | None
    detections: Sequence[Detection]
    history: Sequence[Step]
    """Oldest first."""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    id: str
    agent: str | None
    source: str | None
    source_id: str | None
    conversation: str | None
    created_at: datetime | None
    prompt: str | None
    content: str
    evidence: str | None
    meta: Mapping[str, object]
    signals: Mapping[str, float | None]
    derived: Mapping[str, object]
    intent: Mapping[str, object]
    traits: Mapping[str, ShownTrait]
    failures: Sequence[Mapping[str, object]]
    """The calls that gave no score, or not all that were wanted."""


def show(workspace: Workspace, abbreviation: str) -> Evaluation:
    _, catalog, sourced = workspace.open()
    store = workspace.required_store()
    (row,) = store.stream("evaluations/show", id=resolve(store, abbreviation))
    node, runs = row["properties"], list_runs(store)
    others = (each.rubric for each in catalog.rubrics.values() if each.name != sourced.rubric.name)
    today: dict[str, str] = {}
    for rubric in (sourced.rubric, *others):
        for name, each in fingerprint.fingerprints(rubric, workspace.reference(catalog, runs, rubric.name)).items():
            today.setdefault(name, each)
    ever_scored = [name for edge in row["promotions"] for name in edge["traits"]]
    names = [
        name for name in dict.fromkeys([*today, *ever_scored]) if name in sourced.rubric.traits or name in ever_scored
    ]
    commands = {run.id: run.command for run in runs}
    with_intent = [each for each in row["judgments"] if each["purpose"] == "score" and _under("intent_", each)]
    return Evaluation(
        agent=row["agent"],
        **{key: node.get(key) for key in ("id", "source", "source_id", "conversation", "created_at")},
        **{key: node.get(key) for key in ("prompt", "content", "evidence")},
        meta=_under("meta_", node),
        signals={name: node.get(name) for name in SIGNALS},
        derived={key: node[key] for key in sorted(node) if key.startswith(("dim_", "verdict_", "flags_"))},
        intent=_under("intent_", with_intent[-1]) if with_intent else {},
        traits={name: _trait(name, row, today.get(name), commands) for name in names},
        failures=[
            {key: each.get(key) for key in ("run", "cause", "cost_usd")} for each in row["judgments"] if "cause" in each
        ],
    )


def _trait(name: str, row: Mapping[str, Any], today: str | None, commands: Mapping[str, str]) -> ShownTrait:
    node, judgments = row["properties"], {each["id"]: each for each in row["judgments"]}
    promotions, stored = promotions_of(row["promotions"], name), node.get(f"fp_{name}", MISSING)
    current = standing(promotions)
    return ShownTrait(
        score=node.get(f"trait_{name}"),
        state=(today and fingerprint.state(stored, today)) or None,
        screen=fingerprint.is_screen(stored),
        run=node.get(f"run_{name}"),
        explanation=judgments[current.judgment].get(f"why_{name}") if current else None,
        detections=[Detection(**each) for each in row["detections"] if each["trait"] == name],
        history=[
            Step(
                run=each.run,
                command=commands[each.run],
                score=each.score,
                fingerprint=each.fingerprint,
                **{key: judgments.get(each.judgment, {}).get(key) for key in ("judge", "model", "tier")},
                explanation=judgments.get(each.judgment, {}).get(f"why_{name}"),
                undone=each.undone,
            )
            for each in promotions
        ],
    )


def _under(prefix: str, properties: Mapping[str, object]) -> dict[str, object]:
    return {key.removeprefix(prefix): properties[key] for key in sorted(properties) if key.startswith(prefix)}
