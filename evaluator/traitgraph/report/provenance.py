"""Which judges and wordings the scores came from, and what the last change of either did."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from traitgraph.editing.diff import diff
from traitgraph.editing.status import Edit
from traitgraph.report.contents import Change, Source
from traitgraph.rubric import fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.census import Census
from traitgraph.store.runs import Run
from traitgraph.store.wordings import Wordings
from traitgraph.workspace import Workspace


def sources(census: Census, today: Mapping[str, str], wordings: Wordings) -> list[Source]:
    groups: dict[tuple[str, bool, str, str | None], Counter[str]] = defaultdict(Counter)
    for trait in census.traits:
        for stored, scores in census.of(trait).items():
            if stored != fingerprint.MISSING:
                run, state = wordings.run_behind(stored), fingerprint.state(stored, today[trait])
                key = (_judge(run, stored), fingerprint.is_screen(stored), state, run.rubric_version if run else None)
                groups[key][trait] += scores
    found = [
        Source(
            judge=judge,
            screen=screen,
            state=state,
            version=version,
            wording=wordings.version(version) if version else None,
            traits=list(traits),
            scores=traits.total(),
        )
        for (judge, screen, state, version), traits in groups.items()
    ]
    return sorted(found, key=lambda source: -source.scores)


def _judge(run: Run | None, stored: str) -> str:
    if run is None or run.identity is None:
        return "the offline screen" if fingerprint.is_screen(stored) else "an imported file"
    deep = run.identity.deep_model
    return str(run.identity) + (f", with {deep} for its deep tier" if deep else "")


def last_change(
    workspace: Workspace, rubric: Rubric, runs: Sequence[Run], wordings: Wordings, selection: Selection
) -> Change | None:
    """The latest re-score that stands and that replaced scores of another wording or judge."""
    store = workspace.required_store()
    standing = [
        run
        for run in runs
        if (run.command, run.rubric, run.undone_by) == ("rescore", rubric.name, None) and run.changed
    ]
    for run in sorted(standing, key=lambda run: run.changed_at or run.started_at, reverse=True):
        replaced = [
            row
            for row in store.read("report/last_change", run=run.id)
            if fingerprint.original(row["before"]) != row["after"]
        ]
        if not replaced or run.rubric_version is None:
            continue
        now, comparison = wordings.version(run.rubric_version), diff(workspace, run.id)
        edits: dict[Edit, list[str]] = defaultdict(list)
        # The rows come commonest first, so each trait is left with the wording that most of its scores had.
        for trait, before in sorted({row["trait"]: row["before"] for row in reversed(replaced)}.items()):
            for edit in _edits(trait, before, run, now, wordings):
                edits[edit].append(trait)
        return Change(
            run=run,
            # The movers' texts could be of messages that the selection was meant to keep off the page.
            comparison=comparison if selection == EVERYTHING else replace(comparison, movers=[]),
            traits=now.traits,
            edits=edits,
            screened=any(fingerprint.is_screen(row[side]) for row in replaced for side in ("before", "after")),
        )
    return None


def _edits(trait: str, before: str, run: Run, now: Rubric, wordings: Wordings) -> list[Edit]:
    earlier = wordings.run_behind(before)
    judges = _judge(earlier, before), _judge(run, "")
    edits = [Edit("judge", *judges)] if judges[0] != judges[1] else []
    if earlier and earlier.rubric_version:
        screens = fingerprint.is_screen(before) and not edits
        old, new = (
            fingerprint.wording(whole, whole.traits[trait])
            | (fingerprint.screening(whole.traits[trait]) if screens else {})
            for whole in (wordings.version(earlier.rubric_version), now)
        )
        edits += [
            Edit(part, old.get(part, ""), new.get(part, "")) for part in old | new if old.get(part) != new.get(part)
        ]
    return edits
