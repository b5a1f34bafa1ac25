"""Which judges and wordings the scores came from, and what the last change of either did."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from traitgraph.editing.diff import diff
from traitgraph.editing.status import Edit
from traitgraph.report.contents import LastChange, ScoreSource
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.census import Census
from traitgraph.store.runs import Run
from traitgraph.store.summaries import replacements_by
from traitgraph.store.wordings import Wordings
from traitgraph_graph.store import Store


def sources(census: Census, today: Mapping[str, Fingerprint], wordings: Wordings) -> list[ScoreSource]:
    """Return each judge and wording that some of the scores came from, the commonest first."""
    groups: dict[tuple[str, bool, str, str | None], Counter[str]] = defaultdict(Counter)
    for trait in census.traits:
        for stored, scores in census.of(trait).items():
            if stored != fingerprint.MISSING:
                run, state = wordings.run_behind(stored), stored.state(today[trait])
                key = (_judge(run, stored), stored.is_screen, state, run.rubric_version if run else None)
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
    if run is None or run.identity is None:
        return "the offline screen" if stored.is_screen else "an imported file"
    deep = run.identity.deep_model
    return str(run.identity) + (f", with {deep} for its deep tier" if deep else "")


def last_change(
    store: Store, rubric: Rubric, runs: Sequence[Run], wordings: Wordings, selection: Selection
) -> LastChange | None:
    """Return the latest re-score that stands and that replaced scores of another wording or judge."""
    standing = [
        run
        for run in runs
        if (run.command, run.rubric, run.undone_by) == ("rescore", rubric.name, None) and run.changed
    ]
    for run in sorted(standing, key=lambda run: run.changed_at or run.started_at, reverse=True):
        replaced = [each for each in replacements_by(store, run.id) if each.before.original() != each.after]
        if not replaced or run.rubric_version is None:
            continue
        now, comparison = wordings.version(run.rubric_version), diff(store, run.id)
        edits: dict[Edit, list[str]] = defaultdict(list)
        # The rows come commonest first, so each trait is left with the wording that most of its scores had.
        for trait, (before, after) in sorted(
            {each.trait: (each.before, each.after) for each in reversed(replaced)}.items()
        ):
            for edit in _edits(trait, before, after, run, now, wordings):
                edits[edit].append(trait)
        return LastChange(
            run=run,
            # The movers' texts could be of messages that the selection was meant to keep off the page.
            comparison=comparison if selection == EVERYTHING else replace(comparison, movers=[]),
            traits=now.traits,
            edits=edits,
            screened=any(each.before.is_screen or each.after.is_screen for each in replaced),
        )
    return None


def _edits(
    trait: str, before: Fingerprint, after: Fingerprint, run: Run, now: Rubric, wordings: Wordings
) -> list[Edit]:
    earlier = wordings.run_behind(before)
    judges = _judge(earlier, before), _judge(run, after)
    edits = [Edit("judge", *judges)] if judges[0] != judges[1] else []
    screens = before.is_screen and not edits
    return [*edits, *(Edit(*each) for each in wordings.edits_since(before, now, now.traits[trait], screen=screens))]
