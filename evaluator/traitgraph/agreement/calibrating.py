"""How far the judge agrees with people, and how far they agree with each other."""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from traitgraph.agreement.results import Agreement, Labelled
from traitgraph.agreement.statistics import measure
from traitgraph.errors import InputError
from traitgraph.labels.files import read_labels
from traitgraph.labels.importing import COMMAND, LabelsRead, is_prefilled, keep_labels
from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import ScaleType, Value
from traitgraph.selection import Selection, draw
from traitgraph.stats.shifts import difference
from traitgraph.store.evaluations import evaluations_by_id, read_evaluations
from traitgraph.store.judgments import read_judgments
from traitgraph.store.labels import labelled_messages, rater_files, read_labels_and_controls
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.scores import judged_by_command, judges_own
from traitgraph.store.selecting import cypher_filter, ids_after, in_pages
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

_LARGEST = 5000


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    """A message on which the judge and people are far apart."""

    id: str
    trait: str
    type: ScaleType
    score: float | str
    label: float | str
    """The mean of `labels`, or the commonest choice."""
    labels: Mapping[str, float | str]
    explanation: str | None
    content: str
    prompt: str | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    """By rater."""
    not_blind: Sequence[str] = ()
    """The raters who gave their label after seeing the score."""


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """How far the judge agrees with people, trait by trait."""

    run: str | None
    """The run that stored new labels, if any were new."""
    rubric: str
    files: Sequence[LabelsRead]
    raters: Sequence[str]
    messages: int
    """The labelled messages that were compared."""
    traits: Mapping[str, Agreement]
    disagreements: Sequence[Disagreement]
    caveats: Sequence[str]

    @property
    def rejected(self) -> int:
        """The number of rows, in all the files, that could not be used."""
        return sum(len(file.rejections) for file in self.files)


def calibrate(
    view: StoreView,
    judges: JudgeChoice,
    root: Path,
    paths: Sequence[Path],
    selection: Selection,
    *,
    mapping: Mapping[str, str],
    encoding: str | None,
    worst: int,
    random: bool = False,
) -> Calibration:
    """Store these files' labels and compare the judge with their raters; with no file, with all who are stored."""
    if random and not paths:
        raise InputError("--random says that a file's labels are a random sample, so it needs the file.")
    rubric, distinct = view.rubric, {path.resolve(): path for path in paths}
    files = [read_labels(path, rubric, mapping, encoding) for path in distinct.values()]
    store = view.store
    # Before anything is stored, so that a wrong --where leaves nothing done.
    within = cypher_filter(store, selection)
    ids_after(store, within, "", 1)
    run, read = keep_labels(store, root, rubric, files, selection, random=random)
    stored = list(dict.fromkeys(each.rater for each in rater_files(store)))
    wanted = list(dict.fromkeys(file.rater for file in read)) or stored

    ids = draw(judged_by_command(store, within, COMMAND), _LARGEST + 1, seed=0)
    labelled, census = _load(store, rubric, ids[:_LARGEST], wanted, labelled_messages(store, within))
    if not labelled and not any(file.rejections for file in read):
        raise InputError(
            f"no selected message has a label for the rubric {rubric.name}."
            + ("" if read else " Give one file for each rater: `traitgraph calibrate first.csv second.csv`.")
        )
    present = {rater for messages in labelled.values() for each in messages for rater in each.labels}
    raters = [rater for rater in wanted if rater in present]
    notes = caveats(census, rubric, judges.reference(view))
    if len(ids) > _LARGEST:
        notes.append(f"These figures are from a seeded sample of {_LARGEST:,} of the labelled messages.")
    if not_blind := sum(len(each.not_blind) for messages in labelled.values() for each in messages):
        notes.append(f"Labels that were given after seeing the score are counted ({not_blind:,}).")
    if others := [rater for rater in stored if rater not in wanted]:
        notes.append(f"Left out here, but used by `try` and `diff`: the stored labels of {', '.join(others)}.")
    return Calibration(
        run=run,
        rubric=rubric.name,
        files=read,
        raters=raters,
        messages=census.messages,
        traits={
            name: measure(labelled[name], raters, trait.scale)
            for name, trait in rubric.traits.items()
            if name in labelled
        },
        disagreements=_worst(store, rubric, labelled, worst),
        caveats=notes,
    )


def _load(
    store: Store, rubric: Rubric, ids: Sequence[str], raters: Collection[str], conversations: Mapping[str, str | None]
) -> tuple[dict[str, list[Labelled]], Census]:
    """Return the labelled messages by trait, and a census that counts only the scores that have a label."""
    labelled: dict[str, list[Labelled]] = {}
    groups: Counter[tuple[Fingerprint, ...]] = Counter()
    for page in in_pages(ids):
        opinions = read_labels_and_controls(store, page, rubric.renames)
        for evaluation in read_evaluations(store, page):
            id, fingerprints = evaluation.message.id, {}
            for name, trait in rubric.traits.items():
                given = opinions[id, name].labels_for(trait)
                labels = {
                    rater: label
                    for rater, label in given.items()
                    if rater in raters and not is_prefilled(label, evaluation, rubric, trait)
                }
                if labels:
                    score, fingerprints[name] = judges_own(evaluation.scores, evaluation.history, name)
                    current, notes = evaluation.history.judges_own(name), opinions[id, name].notes
                    found = Labelled(
                        id=id,
                        labels=labels,
                        score=score if fingerprints[name].is_on_scale_of(trait) else None,
                        judgment=current.judgment if current else None,
                        notes={rater: note for rater in labels if (note := notes[rater])},
                        not_blind=[rater for rater in labels if opinions[id, name].blind[rater] is False],
                        cluster=evaluation.case or conversations.get(id),
                    )
                    labelled.setdefault(name, []).append(found)
            if fingerprints:
                groups[tuple(fingerprints.get(name, MISSING) for name in rubric.traits)] += 1
    return labelled, Census(tuple(rubric.traits), groups)


def _distance(score: Value, label: Value, width: float) -> float:
    """Return how far apart two answers are, as a share of the scale. "Not applicable" is far from any verdict."""
    apart = difference(score, label)
    return float(score != label) if apart is None else round(abs(apart) / width, 10)


def _worst(store: Store, rubric: Rubric, labelled: Mapping[str, Sequence[Labelled]], most: int) -> list[Disagreement]:
    """Return the largest disagreements, by distance as a share of the scale."""
    widths = {name: trait.scale.width for name, trait in rubric.traits.items()}
    distances = (
        (distance, name, each.score, each)
        for name, messages in labelled.items()
        for each in messages
        if each.score is not None and (distance := _distance(each.score, each.label, widths[name]))
    )
    worst = heapq.nlargest(most, distances, key=lambda found: found[0])
    evaluations = evaluations_by_id(store, (each.id for *_, each in worst))
    judgments = read_judgments(store, ((each.id, each.judgment) for *_, each in worst if each.judgment))
    return [
        Disagreement(
            id=each.id,
            trait=name,
            type=rubric.traits[name].scale.type,
            score=score,
            label=each.label,
            labels=each.labels,
            notes=each.notes,
            not_blind=each.not_blind,
            explanation=judgments[each.judgment].explanations.get(name) if each.judgment else None,
            content=evaluations[each.id].message.content,
            prompt=evaluations[each.id].message.prompt,
        )
        for _, name, score, each in worst
    ]
