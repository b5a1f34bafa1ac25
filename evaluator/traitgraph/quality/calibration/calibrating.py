"""How far the judge agrees with people, and how far they agree with each other."""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from traitgraph.editing.comparison import read_opinions
from traitgraph.errors import InputError
from traitgraph.quality.calibration.files import read_labels
from traitgraph.quality.calibration.labels import COMMAND, LabelsRead, keep_labels
from traitgraph.rubric.fingerprint import MISSING, mark_of, scale_mark
from traitgraph.rubric.model import Rubric
from traitgraph.runs.caveats import caveats
from traitgraph.runs.passes import draw
from traitgraph.selection import Selection, bounded, in_pages
from traitgraph.store.census import Census
from traitgraph.store.evaluations import read_entries, read_judgments, standing
from traitgraph.store.runs import list_runs
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store

if TYPE_CHECKING:
    from traitgraph.quality.calibration.statistics import Agreement, Labelled

_LARGEST = 5000


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    id: str
    trait: str
    score: float
    label: float
    """The mean of `labels`."""
    labels: Mapping[str, float]
    explanation: str | None
    content: str


@dataclass(frozen=True, kw_only=True)
class Calibration:
    run: str | None
    """The run that stored new labels, if any were new."""
    rubric: str
    files: Sequence[LabelsRead]
    raters: Sequence[str]
    messages: int
    """The labelled messages that were compared."""
    traits: Mapping[str, "Agreement"]
    disagreements: Sequence[Disagreement]
    caveats: Sequence[str]

    @property
    def rejected(self) -> int:
        return sum(len(file.rejections) for file in self.files)


def calibrate(
    workspace: Workspace,
    paths: Sequence[Path],
    selection: Selection,
    *,
    mapping: Mapping[str, str],
    encoding: str | None,
    worst: int,
) -> Calibration:
    """With files, only their raters are compared. With none, all who are stored."""
    from traitgraph.quality.calibration.statistics import measure

    _, catalog, sourced = workspace.open()
    rubric, distinct = sourced.rubric, {path.resolve(): path for path in paths}
    files = [read_labels(path, rubric, mapping, encoding) for path in distinct.values()]
    store = workspace.required_store()
    # Before anything is stored, so that a wrong --where leaves nothing done.
    filters = bounded(store, selection)
    store.read("evaluations/ids", after="", limit=1, **filters)
    run, read = keep_labels(store, workspace.root, rubric, files)
    stored = list(dict.fromkeys(row["rater"] for row in store.read("analysis/raters")))
    wanted = [file.rater for file in read] or stored

    rows = store.stream("analysis/judged_by_command", command=COMMAND, **filters)
    ids = draw((row["id"] for row in rows), _LARGEST + 1, seed=0)
    labelled, census = _load(store, rubric, ids[:_LARGEST], wanted)
    if not labelled and not any(file.rejections for file in read):
        raise InputError(
            f"no selected message has a label for the rubric {rubric.name}."
            + ("" if read else " Give one file for each rater: `traitgraph calibrate first.csv second.csv`.")
        )
    present = {rater for messages in labelled.values() for each in messages for rater in each.labels}
    raters = [rater for rater in wanted if rater in present]
    notes = caveats(census, rubric, workspace.reference(catalog, list_runs(store), rubric.name))
    if len(ids) > _LARGEST:
        notes.append(f"These figures are from a seeded sample of {_LARGEST:,} of the labelled messages.")
    if others := [rater for rater in stored if rater not in wanted]:
        notes.append(f"Left out here, but used by `try` and `diff`: the stored labels of {', '.join(others)}.")
    return Calibration(
        run=run,
        rubric=rubric.name,
        files=read,
        raters=raters,
        messages=census.messages,
        traits={name: measure(labelled[name], raters) for name in rubric.traits if name in labelled},
        disagreements=_worst(store, rubric, labelled, worst),
        caveats=notes,
    )


def _load(
    store: Store, rubric: Rubric, ids: Sequence[str], raters: Collection[str]
) -> tuple[dict[str, list["Labelled"]], Census]:
    """The census counts only the scores that have a label."""
    from traitgraph.quality.calibration.statistics import Labelled

    marks = {name: scale_mark(trait) for name, trait in rubric.traits.items()}
    labelled: dict[str, list[Labelled]] = {}
    groups: Counter[tuple[str, ...]] = Counter()
    for page in in_pages(ids):
        opinions = read_opinions(store, page)
        for entry in read_entries(store, [page]):
            id, fingerprints = entry.message.id, {}
            for name, mark in marks.items():
                given = opinions[id, name].labels.items()
                if labels := {who: value for who, (value, each) in given if who in raters and mark_of(each) == mark}:
                    fingerprints[name], current = entry.fingerprint(name), standing(entry.promotions(name))
                    score = entry.score(name) if mark_of(fingerprints[name]) == mark else None
                    found = Labelled(id=id, labels=labels, score=score, judgment=current.judgment if current else None)
                    labelled.setdefault(name, []).append(found)
            if fingerprints:
                groups[tuple(fingerprints.get(name, MISSING) for name in marks)] += 1
    return labelled, Census(tuple(marks), groups)


def _worst(store: Store, rubric: Rubric, labelled: Mapping[str, Sequence["Labelled"]], most: int) -> list[Disagreement]:
    """By distance as a share of the scale."""
    widths = {name: trait.scale.max - trait.scale.min for name, trait in rubric.traits.items()}
    distances = (
        (distance, name, each.score, each)
        for name, messages in labelled.items()
        for each in messages
        if each.score is not None and (distance := round(abs(each.score - each.label) / widths[name], 10))
    )
    worst = heapq.nlargest(most, distances, key=lambda found: found[0])
    entries = read_entries(store, [[each.id for *_, each in worst]])
    contents = {entry.message.id: entry.message.content for entry in entries}
    judgments = read_judgments(store, ((each.id, each.judgment) for *_, each in worst if each.judgment))
    return [
        Disagreement(
            id=each.id,
            trait=name,
            score=score,
            label=each.label,
            labels=each.labels,
            explanation=judgments.get(str(each.judgment), {}).get(f"why_{name}"),
            content=contents[each.id],
        )
        for _, name, score, each in worst
    ]
