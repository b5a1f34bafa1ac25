"""Keeps people's labels as judgments, which are never promoted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from traitgraph.editing.comparison import read_opinions
from traitgraph.errors import InputError, did_you_mean
from traitgraph.hashing import digest
from traitgraph.quality.calibration.files import LabelFile, LabelRow
from traitgraph.readers.values.reading import Rejected, quoted
from traitgraph.readers.values.storable import well_formed
from traitgraph.rubric.fingerprint import scale_mark
from traitgraph.rubric.model import Rubric
from traitgraph.runs.calls import Change, given_scores, new_judgment
from traitgraph.selection import PAGE, in_pages
from traitgraph.store.catalog import save_version
from traitgraph.store.evaluations import read_entries
from traitgraph.store.promotion import commit
from traitgraph.store.runs import describe_run, finish_run, new_run_id, start_run
from traitgraph_graph.store import Row, Store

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
    """The labels that the store did not have, or had with another value."""
    rejections: Sequence[Rejected]
    notices: Sequence[str]


def keep_labels(
    store: Store, root: Path, rubric: Rubric, files: Sequence[LabelFile]
) -> tuple[str | None, list[LabelsRead]]:
    """Also gives the run, if anything was new."""
    known, run, started = store.read("analysis/raters"), new_run_id(), False
    given = {name for file in files for row in file.rows for name in row.labels}
    results: list[LabelsRead] = []
    for file in files:
        labels, rejections = _by_message(store, file)
        path = file.path.resolve()
        source = well_formed((path.relative_to(root) if path.is_relative_to(root) else path).as_posix())
        origin = {"source": source, "source_digest": digest(labels)}
        rater, new, ids = _rater(path, origin, known, {each.rater for each in results}), 0, list(labels)
        for some in in_pages(ids):
            page = {id: labels[id] for id in some}
            if changes := list(_changes(store, run, rubric, page, rater, origin)):
                if not started:
                    described = describe_run(rubric, None, [name for name in rubric.traits if name in given])
                    start_run(store, run, COMMAND, described, [save_version(store, rubric)])
                    started = True
                commit(store, changes, ())
                new += sum(len(each.judgment["scored"]) for each in changes if each.judgment)
        results.append(
            LabelsRead(
                source=file.source,
                rater=rater,
                messages=len(labels),
                labels=sum(map(len, labels.values())),
                new=new,
                rejections=rejections,
                notices=file.notices,
            )
        )
    if started:
        finish_run(store, run, "finished")
    return run if started else None, results


def forget_rater(store: Store, rater: str) -> None:
    raters = sorted({row["rater"] for row in store.read("analysis/raters")})
    if rater not in raters:
        advice = did_you_mean(rater, raters) or f" The store has: {', '.join(raters) or 'none'}."
        raise InputError(f'there is no rater "{rater}".{advice}')
    while store.write("analysis/forget_rater", rater=rater, limit=PAGE)[0]["forgotten"]:
        pass


def _rater(path: Path, origin: Mapping[str, str], known: Sequence[Row], taken: set[str]) -> str:
    """The same file, edited or moved, is the same rater. Another file of the same name must not overwrite them."""
    stem = well_formed(path.stem)
    for row in known:
        moved = row["digest"] == origin["source_digest"] and Path(row["source"]).stem == stem
        if (row["source"] == origin["source"] or moved) and row["rater"] not in taken:
            return str(row["rater"])
    used = taken | {row["rater"] for row in known}
    for name in (stem, f"{well_formed(path.parent.name)}/{stem}"):
        if name not in used:
            return name
    return next(name for number in count(2) if (name := f"{stem}-{number}") not in used)


def _by_message(store: Store, file: LabelFile) -> tuple[dict[str, dict[str, float]], list[Rejected]]:
    targets = _targets(store, file)
    labels: dict[str, dict[str, float]] = {}
    first: dict[str, str] = {}
    rejections = list(file.rejections)
    for row in file.rows:
        target = next((targets[each] for each in _spellings(row.id) if each in targets), None)
        if target is None or target["messages"] > 1:
            rejections.append(Rejected(file.source, row.where, _unmatched(row, target)))
            continue
        earlier, where = labels.setdefault(target["id"], {}), first.setdefault(target["id"], row.where)
        if any(earlier.get(name, value) != value for name, value in row.labels.items()):
            cause = f"{quoted(row.id)} has other labels in {where}; give each rater a file of their own"
            rejections.append(Rejected(file.source, row.where, cause))
        else:
            earlier.update(row.labels)
    return labels, sorted(rejections, key=lambda each: (len(each.where), each.where))


def _targets(store: Store, file: LabelFile) -> dict[str, Row]:
    ids = list({spelling for row in file.rows for spelling in _spellings(row.id)})
    found: dict[str, Row] = {}
    for batch in in_pages(ids, _IDS_A_SCAN):
        own = [id for id in batch if len(id) >= _SHORTEST_ID]
        rows = store.read("analysis/label_targets_by_id", ids=own)
        rows += store.read("analysis/label_targets", ids=batch, by_conversation=file.by_conversation)
        found |= {row["given"]: row for row in rows}
    return found


def _spellings(id: str) -> tuple[str, ...]:
    """Data frames write the id 12 as 12.0 as soon as one row has none, here or in the file that was ingested."""
    return id, id.removesuffix(".0"), f"{id}.0"


def _unmatched(row: LabelRow, target: Row | None) -> str:
    if target:
        return f"{quoted(row.id)} could be any of {target['messages']:,} messages; use the ids that `export` writes"
    rounded = "; a spreadsheet may have rounded it, so format the column as text" if "e+" in row.id.lower() else ""
    return f"no message has the id {quoted(row.id)}{rounded}"


def _changes(
    store: Store,
    run: str,
    rubric: Rubric,
    labels: Mapping[str, Mapping[str, float]],
    rater: str,
    origin: Mapping[str, str],
) -> Iterator[Change]:
    marks = {name: f"label.{scale_mark(trait)}" for name, trait in rubric.traits.items()}
    stored = read_opinions(store, list(labels))
    for entry in read_entries(store, [list(labels)]):
        id, text_hash = entry.message.id, entry.properties["text_hash"]
        new = {
            name: value
            for name, value in labels[id].items()
            if stored[id, name].labels.get(rater) != (value, marks[name])
        }
        if new:
            judgment = new_judgment(run, "label", "label", text_hash, {name: marks[name] for name in new})
            judgment |= {**given_scores(new), "rater": rater, **origin}
            yield Change(evaluation=id, run=run, text_hash=text_hash, judgment=judgment)
