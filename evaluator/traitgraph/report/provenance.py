"""Which judges and wordings the scores came from, and what the last change of either did."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from traitgraph.comparing.diff import diff_of_parts
from traitgraph.report.contents import LastChange, ScoreSource
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.runs.status import Edit
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.summaries import Replacement, replacements_by
from traitgraph.store.reading.wordings import Wordings
from traitgraph.store.runs import Run, last_changed_first
from traitgraph_graph.store import Store


def sources(
    census: Census, today: Mapping[str, Fingerprint], wordings: Wordings, deep: Collection[Fingerprint]
) -> list[ScoreSource]:
    """Return each judge and wording that some of the scores came from, the commonest first.

    A judge's deep model is named only if it gave a score: `deep` has the fingerprints of those.
    """
    went_deep = {run.identity for run in map(wordings.run_behind, deep) if run}
    groups: dict[tuple[str, bool, str, str | None], Counter[str]] = defaultdict(Counter)
    for trait in census.traits:
        for stored, scores in census.of(trait).items():
            if stored != fingerprint.MISSING:
                run, state = wordings.run_behind(stored), stored.state(today[trait])
                judge = _judge(run, stored)
                if run and run.identity and run.identity in went_deep and stored.kind != fingerprint.CODE:
                    judge += f", with {run.identity.deep_model} for its deep tier"
                key = (judge, stored.is_screen, state, run.rubric_version if run else None)
                groups[key][trait] += scores
    found = [
        ScoreSource(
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


def _judge(run: Run | None, stored: Fingerprint) -> str:
    if stored.kind == fingerprint.CODE:
        return "code checks"
    if stored.is_correction:
        return "corrections by hand"
    if run is None or run.identity is None:
        return "the offline screen" if stored.is_screen else "an imported file"
    return str(run.identity)


def last_change(
    store: Store, rubric: Rubric, runs: Sequence[Run], wordings: Wordings, selection: Selection
) -> LastChange | None:
    """Return the latest change of wording or judge that was re-scored and stands, in however many runs."""
    standing = [
        run
        for run in runs
        if (run.command, run.rubric, run.undone_by) == ("rescore", rubric.name, None) and run.changed
    ]
    parts = _parts(store, last_changed_first(standing))
    if not parts:
        return None
    latest = parts[0][0]
    now = wordings.version(str(latest.rubric_version))
    traits_by_run = {
        run.id: None if run.fingerprints == latest.fingerprints else {each.trait for each in own} for run, own in parts
    }
    comparison = diff_of_parts(store, runs, traits_by_run)
    replaced = [each for _, own in parts for each in own]
    edits: dict[Edit, list[str]] = defaultdict(list)
    for each in sorted(replaced, key=lambda each: each.trait):
        for edit in _edits(each.trait, each.before, each.after, latest, now, wordings):
            if each.trait not in edits[edit]:
                edits[edit].append(each.trait)
    return LastChange(
        runs=[run for run, _ in reversed(parts)],
        # The movers' texts could be of messages that the selection was meant to keep off the page.
        comparison=comparison if selection == EVERYTHING else replace(comparison, movers=[]),
        traits=now.traits,
        edits=edits,
        screened=any(each.before.is_screen or each.after.is_screen for each in replaced),
    )


def _parts(store: Store, latest_first: Sequence[Run]) -> list[tuple[Run, list[Replacement]]]:
    """Return the runs that carried out the last change, latest first, each with what it replaced.

    An earlier run is a part if it had the same rubric and judge, or began on a trait that a later part finished.
    """
    parts: list[tuple[Run, list[Replacement]]] = []
    reached: set[Fingerprint] = set()
    same_edit = True
    for run in latest_first:
        same_edit = same_edit and (not parts or run.fingerprints == parts[0][0].fingerprints)
        reached &= set(run.fingerprints)
        if not same_edit and not reached:
            break
        replaced = [
            each
            for each in replacements_by(store, run.id)
            if each.before.original() != each.after and (same_edit or each.after in reached)
        ]
        if replaced and run.rubric_version:
            parts.append((run, replaced))
            reached |= {each.after for each in replaced}
    return parts


def _edits(
    trait: str, before: Fingerprint, after: Fingerprint, run: Run, now: Rubric, wordings: Wordings
) -> list[Edit]:
    earlier = wordings.run_behind(before)
    judges = _judge(earlier, before), _judge(run, after)
    edits = [Edit("judge", *judges)] if judges[0] != judges[1] else []
    if not edits and earlier and earlier.identity and run.identity and after.kind != fingerprint.CODE:
        settings = (
            ("deep model", earlier.identity.deep_model, run.identity.deep_model),
            ("effort", earlier.identity.effort, run.identity.effort),
            ("temperature", earlier.identity.temperature, run.identity.temperature),
        )
        edits = [
            Edit(part, *("" if each is None else str(each) for each in (old, new)))
            for part, old, new in settings
            if old != new
        ]
    screens = before.is_screen and not edits
    return [*edits, *(Edit(*each) for each in wordings.edits_since(before, now, now.traits[trait], screen=screens))]
