"""Keeps people's labels as judgments, which are never promoted."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import TypeAlias

from traitgraph.errors import InputError, did_you_mean
from traitgraph.hashing import digest
from traitgraph.labels.files import LabelFile
from traitgraph.labels.matching import Matcher, RowMatch
from traitgraph.labels.membership import declare_random, samples_behind
from traitgraph.readers.values.reading import Rejected, quoted
from traitgraph.readers.values.storable import well_formed
from traitgraph.rubric.fingerprint import LABEL, Fingerprint
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.selection import Selection
from traitgraph.store.catalog import save_version
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.judgments import Judgment
from traitgraph.store.labels import (
    LabelsAndControls,
    RaterFile,
    RaterNames,
    delete_labels,
    folded,
    rater_files,
    rater_named,
    read_labels_and_controls,
)
from traitgraph.store.runs import finish_run, new_run_id, start_run
from traitgraph.store.samples import RecordedSample
from traitgraph.store.selecting import in_pages
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.notes import sync_notes_if_any
from traitgraph.store.writing.promotion import commit
from traitgraph_graph.store import Store

COMMAND = "calibrate"


@dataclass(frozen=True, kw_only=True)
class LabelsRead:
    """What became of one rater's labels in one file."""

    source: str
    rater: str
    messages: int
    labels: int
    new: int
    """The labels that the store did not have, or had with another value or note."""
    sampled: int = 0
    """The messages that belong to a random sample."""
    rejections: Sequence[Rejected]
    """The file's, given with the first of its raters, as are the notices about the whole file."""
    notices: Sequence[str]


@dataclass
class _RaterLabels:
    """One rater's labels in one file, by message."""

    cells: dict[str, dict[str, Value]] = field(default_factory=dict)
    """All that is filled in."""
    labels: dict[str, dict[str, Value]] = field(default_factory=dict)
    """Without the cells that a sheet comes with."""
    notes: dict[str, str] = field(default_factory=dict)
    rows_on: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By a message's first occurrence and a trait, how many rows have labelled it."""


_Given: TypeAlias = dict[tuple[str, str, str], tuple[Value, str]]
"""By rater, message and trait: the label, and the row that gave it."""


def keep_labels(
    store: Store, root: Path, rubric: Rubric, files: Sequence[LabelFile], selection: Selection, *, random: bool
) -> tuple[str | None, list[LabelsRead]]:
    """Store the files' labels. Return the run, if anything was new, and what became of each rater's in each file.

    With `random`, each rater's messages in a file are taken to be a random sample of the selection.
    """
    known, run, started = rater_files(store), new_run_id(), False
    traits = [name for name in rubric.traits if any(name in row.labels for file in files for row in file.rows)]
    names = RaterNames(known)
    given: _Given = {}
    results: list[LabelsRead] = []
    for file in files:
        path = file.path.resolve()
        source = well_formed((path.relative_to(root) if path.is_relative_to(root) else path).as_posix())
        by_rater, rejections, notices = _by_rater(
            Matcher(store, rubric, file, selection.agent), file, rubric, names, given
        )
        if None not in by_rater:
            notices += _earlier_raters(source, [each for each in known if each.rater not in by_rater])
        for name, own in by_rater.items():
            if random:
                declare_random(store, own.cells.keys(), selection)
            samples, about_samples = samples_behind(store, own.cells.keys())
            taken = {each.rater for each in results}
            rater = name or names.first_spelling(_rater_of_file(path, source, digest(own.cells), known, taken))
            origin, new, replaced = RaterFile(rater=rater, source=source, digest=digest(own.cells)), 0, 0
            for ids in in_pages(own.labels):
                labels, stored = (
                    {id: own.labels[id] for id in ids},
                    read_labels_and_controls(store, ids, rubric.renames),
                )
                if updates := list(_updates(store, run, rubric, labels, stored, own.notes, samples, origin)):
                    if not started:
                        versions, started = [save_version(store, rubric)], True
                        start_run(store, run, COMMAND, rubric=rubric, traits=traits, versions=versions)
                    commit(store, updates, ())
                    new += sum(len(each.judgment.scores) for each in updates if each.judgment)
                    replaced += _replacing(labels, stored, rubric, rater)
            if replaced and not any(each.source == source and each.rater == rater for each in known):
                notices.append(f"it replaces labels that the rater {quoted(rater)} gave elsewhere ({replaced:,})")
            known.append(origin)
            results.append(
                LabelsRead(
                    source=file.source,
                    rater=rater,
                    messages=len(own.labels),
                    labels=sum(map(len, own.labels.values())),
                    new=new,
                    rejections=rejections,
                    sampled=len(samples.keys() & own.labels.keys()),
                    notices=[*notices, *(f"{name}: {each}" if name else each for each in about_samples)],
                )
            )
            rejections, notices = [], []
    if started:
        finish_run(store, run, "finished")
    return run if started else None, results


def forget_rater(store: Store, rater: str) -> None:
    """Remove one rater's labels."""
    raters = sorted({each.rater for each in rater_files(store)})
    if rater_named(store, rater) not in raters:
        advice = did_you_mean(rater, raters) or f" The store has: {', '.join(raters) or 'none'}."
        raise InputError(f'there is no rater "{rater}".{advice}')
    delete_labels(store, rater)
    sync_notes_if_any(store)


def is_prefilled(label: Value, message: StoredEvaluation, rubric: Rubric, trait: Trait) -> bool:
    """Say whether a label only repeats that the message lacks what the trait needs, as a sample's sheet does."""
    return label == NOT_APPLICABLE and message.material.lacks(view_of(rubric, trait)) is not None


def _rater_of_file(path: Path, source: str, labels_digest: str, known: Sequence[RaterFile], taken: set[str]) -> str:
    """Name a file's rater. The same file, edited or moved, keeps its rater, and another of its name gets a new one."""
    stem, files = well_formed(path.stem), [each for each in known if _is_named_after_file(each)]
    same = [each for each in files if folded(each.source) == folded(source)]
    moved = [each for each in files if (each.digest, folded(Path(each.source).stem)) == (labels_digest, folded(stem))]
    if found := same or [each for each in moved if each.rater not in taken]:
        return found[0].rater
    used = {folded(each.rater) for each in files}
    names = chain([stem, f"{well_formed(path.parent.name)}/{stem}"], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if folded(name) not in used)


def _is_named_after_file(origin: RaterFile) -> bool:
    """Say whether a rater has their name from their file's, and not from a column or the review app."""
    return bool(re.fullmatch(rf"(.*/)?{re.escape(folded(Path(origin.source).stem))}(-\d+)?", folded(origin.rater)))


def _earlier_raters(source: str, known: Sequence[RaterFile]) -> list[str]:
    """Return a notice if a file that names its raters is also stored as one rater's."""
    raters = dict.fromkeys(each.rater for each in known if each.source == source and _is_named_after_file(each))
    return [
        f"it was read before as the labels of {quoted(each)}; `calibrate --forget` removes those" for each in raters
    ]


def _by_rater(
    matcher: Matcher, file: LabelFile, rubric: Rubric, names: RaterNames, given: _Given
) -> tuple[dict[str | None, _RaterLabels], list[Rejected], list[str]]:
    """Return a file's labels by the rater that it names, the rows that cannot be used, and notices for the user."""
    by_rater: dict[str | None, _RaterLabels] = {}
    rejections, by_text = list(file.rejections), set()
    for match in matcher.matches():
        if isinstance(match, Rejected):
            rejections.append(match)
            continue
        rater = match.row.rater and names.first_spelling(match.row.rater)
        if cause := _add(by_rater.setdefault(rater, _RaterLabels()), match, rubric, given, rater, file.source):
            rejections.append(Rejected(file.source, match.row.where, cause))
        elif match.by_text and match.row.id:
            by_text.add(match.row.where)
    notices = list(file.notices)
    if by_text:
        notices.append(f"rows whose id names no message with their text were matched by the text ({len(by_text):,})")
    rejections = sorted({(each.where, each.cause): each for each in rejections}.values(), key=_place)
    return by_rater or {None: _RaterLabels()}, rejections, notices


def _place(rejected: Rejected) -> tuple[int, str]:
    return len(rejected.where), rejected.where


def _add(
    own: _RaterLabels, match: RowMatch, rubric: Rubric, given: _Given, rater: str | None, source: str
) -> str | None:
    """Add a row's labels, or return why they cannot be.

    A label is one judgment, so it goes on one occurrence of a message. A further row goes on the next.
    """
    row, first, who = match.row, match.messages[0].message.id, rater or f"file {source}"
    on = {name: match.messages[min(own.rows_on[first, name], len(match.messages) - 1)] for name in row.labels}
    for name, label in row.labels.items():
        earlier, where = given.get((who, on[name].message.id, name), (label, ""))
        if earlier != label:
            subject = quoted(row.id) if row.id else "its message"
            if rater:
                return f"{subject} has other labels by {quoted(rater)} in {where}"
            return f"{subject} has other labels in {where}; name the column of raters with --map rater=COLUMN"
    for name, label in row.labels.items():
        id = on[name].message.id
        given.setdefault((who, id, name), (label, f"{source}, {row.where}"))
        own.rows_on[first, name] += 1
        own.cells.setdefault(id, {})[name] = label
        if not is_prefilled(label, on[name], rubric, rubric.traits[name]):
            own.labels.setdefault(id, {})[name] = label
            own.notes |= {id: row.note} if row.note else {}
    return None


def _replacing(
    labels: Mapping[str, Mapping[str, Value]],
    stored: Mapping[tuple[str, str], LabelsAndControls],
    rubric: Rubric,
    rater: str,
) -> int:
    """Count the labels that differ from the one that the rater has in the store."""
    return sum(
        stored[id, name].labels_for(rubric.traits[name]).get(rater, label) != label
        for id, by_trait in labels.items()
        for name, label in by_trait.items()
    )


def _updates(
    store: Store,
    run: str,
    rubric: Rubric,
    labels: Mapping[str, Mapping[str, Value]],
    stored: Mapping[tuple[str, str], LabelsAndControls],
    notes: Mapping[str, str],
    samples: Mapping[str, RecordedSample],
    origin: RaterFile,
) -> Iterator[EvaluationUpdate]:
    """Yield a judgment for each message on which the rater has a label that the store lacks."""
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
