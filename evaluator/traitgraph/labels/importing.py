"""Keeps people's labels as judgments, which are never promoted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from traitgraph.errors import InputError, did_you_mean
from traitgraph.hashing import digest
from traitgraph.labels.files import LabelFile, LabelRow
from traitgraph.labels.membership import declare_random, samples_behind
from traitgraph.readers.values.reading import Rejected, listed, quoted
from traitgraph.readers.values.storable import well_formed
from traitgraph.rubric.fingerprint import LABEL, Fingerprint
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import Value
from traitgraph.selection import Selection
from traitgraph.store.catalog import save_version
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.judgments import Judgment
from traitgraph.store.labels import (
    LabelsAndControls,
    LabelTarget,
    RaterFile,
    delete_labels,
    rater_files,
    read_labels_and_controls,
    targets_by_own_id,
    targets_by_source_id,
)
from traitgraph.store.runs import finish_run, new_run_id, start_run
from traitgraph.store.samples import RecordedSample
from traitgraph.store.selecting import in_pages
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.promotion import commit
from traitgraph_graph.store import Store

COMMAND = "calibrate"
_SHORTEST_ID = 10
_IDS_A_SCAN = 10_000


@dataclass(frozen=True, kw_only=True)
class LabelsRead:
    """What became of one file."""

    source: str
    rater: str
    messages: int
    labels: int
    new: int
    """The labels that the store did not have, or had with another value or note."""
    sampled: int = 0
    """The messages that belong to a random sample."""
    rejections: Sequence[Rejected]
    notices: Sequence[str]


def keep_labels(
    store: Store, root: Path, rubric: Rubric, files: Sequence[LabelFile], selection: Selection, *, random: bool
) -> tuple[str | None, list[LabelsRead]]:
    """Store the files' labels. Return the run, if anything was new, and what became of each file.

    With `random`, each file's messages are taken to be a random sample of the selection.
    """
    known, run, started = rater_files(store), new_run_id(), False
    given = {name for file in files for row in file.rows for name in row.labels}
    results: list[LabelsRead] = []
    for file in files:
        labels, notes, rejections = _by_message(store, file, selection.agent)
        if random:
            declare_random(store, labels.keys(), selection)
        samples, notices = samples_behind(store, labels.keys())
        path = file.path.resolve()
        source = well_formed((path.relative_to(root) if path.is_relative_to(root) else path).as_posix())
        rater = _rater(path, source, digest(labels), known, {each.rater for each in results})
        origin, new = RaterFile(rater=rater, source=source, digest=digest(labels)), 0
        for ids in in_pages(labels):
            if updates := list(_updates(store, run, rubric, {id: labels[id] for id in ids}, notes, samples, origin)):
                if not started:
                    traits = [name for name in rubric.traits if name in given]
                    start_run(store, run, COMMAND, rubric=rubric, traits=traits, versions=[save_version(store, rubric)])
                    started = True
                commit(store, updates, ())
                new += sum(len(each.judgment.scores) for each in updates if each.judgment)
        results.append(
            LabelsRead(
                source=file.source,
                rater=rater,
                messages=len(labels),
                labels=sum(map(len, labels.values())),
                new=new,
                rejections=rejections,
                sampled=len(samples),
                notices=[*file.notices, *notices],
            )
        )
    if started:
        finish_run(store, run, "finished")
    return run if started else None, results


def forget_rater(store: Store, rater: str) -> None:
    """Remove one rater's labels."""
    raters = sorted({each.rater for each in rater_files(store)})
    if rater not in raters:
        advice = did_you_mean(rater, raters) or f" The store has: {', '.join(raters) or 'none'}."
        raise InputError(f'there is no rater "{rater}".{advice}')
    delete_labels(store, rater)


def _rater(path: Path, source: str, labels_digest: str, known: Sequence[RaterFile], taken: set[str]) -> str:
    """Name a file's rater. The same file, edited or moved, keeps its rater, and another of its name gets a new one."""
    stem = well_formed(path.stem)
    for each in known:
        moved = each.digest == labels_digest and Path(each.source).stem == stem
        if (each.source == source or moved) and each.rater not in taken:
            return each.rater
    used = taken | {each.rater for each in known}
    for name in (stem, f"{well_formed(path.parent.name)}/{stem}"):
        if name not in used:
            return name
    return next(name for number in count(2) if (name := f"{stem}-{number}") not in used)


def _by_message(
    store: Store, file: LabelFile, agent: str | None
) -> tuple[dict[str, dict[str, Value]], dict[str, str], list[Rejected]]:
    """Return a file's labels and notes by message, and the rows that cannot be used."""
    targets = _targets(store, file, agent)
    notes: dict[str, str] = {}
    labels: dict[str, dict[str, Value]] = {}
    first: dict[str, str] = {}
    rejections = list(file.rejections)
    for row in file.rows:
        target = next((targets[each] for each in _spellings(row.id) if each in targets), None)
        if target is None or target.messages > 1:
            rejections.append(Rejected(file.source, row.where, _unmatched(row, target, agent)))
            continue
        earlier, where = labels.setdefault(target.id, {}), first.setdefault(target.id, row.where)
        if any(earlier.get(name, value) != value for name, value in row.labels.items()):
            cause = f"{quoted(row.id)} has other labels in {where}; give each rater a file of their own"
            rejections.append(Rejected(file.source, row.where, cause))
        else:
            earlier.update(row.labels)
            notes |= {target.id: row.note} if row.note else {}
    return labels, notes, sorted(rejections, key=lambda each: (len(each.where), each.where))


def _targets(store: Store, file: LabelFile, agent: str | None) -> dict[str, LabelTarget]:
    ids = list({spelling for row in file.rows for spelling in _spellings(row.id)})
    found: dict[str, LabelTarget] = {}
    for batch in in_pages(ids, _IDS_A_SCAN):
        own = [id for id in batch if len(id) >= _SHORTEST_ID]
        found |= targets_by_own_id(store, own) | targets_by_source_id(
            store, batch, by_conversation=file.by_conversation, agent=agent
        )
    return found


def _spellings(id: str) -> tuple[str, ...]:
    """Return the ways to write an id. Data frames write 12 as 12.0 as soon as one row has none."""
    return id, id.removesuffix(".0"), f"{id}.0"


def _unmatched(row: LabelRow, target: LabelTarget | None, agent: str | None) -> str:
    if target and len(target.agents) > 1:
        advice = f"none is by {quoted(agent)}" if agent else "say whose with --agent"
        agents = listed(sorted(target.agents))
        return f"{quoted(row.id)} could be any of {target.messages:,} messages, by {agents}; {advice}"
    if target:
        return f"{quoted(row.id)} could be any of {target.messages:,} messages; use the ids that `export` writes"
    rounded = "; a spreadsheet may have rounded it, so format the column as text" if "e+" in row.id.lower() else ""
    return f"no message has the id {quoted(row.id)}{rounded}"


def _updates(
    store: Store,
    run: str,
    rubric: Rubric,
    labels: Mapping[str, Mapping[str, Value]],
    notes: Mapping[str, str],
    samples: Mapping[str, RecordedSample],
    origin: RaterFile,
) -> Iterator[EvaluationUpdate]:
    """Yield a judgment for each message on which the rater has a label that the store lacks."""
    stored = read_labels_and_controls(store, list(labels), rubric.renames)
    for evaluation in read_evaluations(store, labels):
        id, text_hash = evaluation.message.id, evaluation.material.text_hash
        note, sample = notes.get(id), samples.get(id)
        new = {
            name: value
            for name, value in labels[id].items()
            if not _is_stored(stored[id, name], rubric.traits[name], origin.rater, value, note, sample)
        }
        if new:
            judgment = Judgment(
                run=run,
                purpose="label",
                judge=LABEL,
                text_hash=text_hash,
                wanted={name: Fingerprint.of_label(rubric.traits[name]) for name in new},
                scores=new,
                rater=origin.rater,
                source=origin.source,
                source_digest=origin.digest,
                note=note,
                sample=sample.id if sample else None,
                blind=True if sample and not sample.declared else None,
            )
            yield EvaluationUpdate(evaluation=id, run=run, text_hash=text_hash, judgment=judgment)


def _is_stored(
    stored: LabelsAndControls, trait: Trait, rater: str, label: Value, note: str | None, sample: RecordedSample | None
) -> bool:
    holders = [stored, stored.sampled.get(sample.id, LabelsAndControls())] if sample else [stored]
    return all(each.labels_for(trait).get(rater) == label for each in holders) and note in (None, stored.notes[rater])
