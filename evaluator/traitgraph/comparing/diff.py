"""What a run did to the scores."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from traitgraph.comparing.shifts import Comparison, SourcedScore, Tally
from traitgraph.stats.shifts import compare
from traitgraph.store.catalog import read_catalog
from traitgraph.store.history import Promotion, read_histories, touched_by
from traitgraph.store.labels import LabelsAndControls, consensus, read_labels_and_controls
from traitgraph.store.reading.scores import clusters_of
from traitgraph.store.reading.wordings import Wordings
from traitgraph.store.runs import Run, find_run, latest_change, list_runs
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


def diff(store: Store, abbreviation: str | None) -> Comparison:
    """Compare the scores that a run set with those before (default: the latest run that changed any and stands)."""
    runs = list_runs(store)
    run = latest_change(runs, to="compare") if abbreviation is None else find_run(runs, abbreviation)
    return diff_of_parts(store, runs, {run.id: None})


def diff_of_parts(store: Store, runs: Sequence[Run], parts: Mapping[str, Collection[str] | None]) -> Comparison:
    """Compare the scores that several runs set with those before the first of them.

    `parts` gives each run's id, latest first, with the traits of it that count, or `None` for all.
    """
    rubrics = [each.rubric for each in read_catalog(store).rubrics.values()]
    wordings, tally, removed = Wordings(store, runs, rubrics), Tally(), 0
    has_opinions = any(each.command in ("try", "calibrate") for each in runs)
    for page in in_pages(_touched_by_any(store, list(parts))):
        opinions = read_labels_and_controls(store, page) if has_opinions else {}
        clusters = clusters_of(store, page)
        for id, history in read_histories(store, page).items():
            for name in history.traits():
                counted = {run for run, traits in parts.items() if traits is None or name in traits}
                promotions = history.of(name)
                own = [at for at, promotion in enumerate(promotions) if promotion.run in counted]
                if not own:
                    continue
                before, after = promotions[own[0] - 1] if own[0] else None, promotions[own[-1]]
                removed += after.score is None
                _add(tally, wordings, id, before, after, opinions.get((id, name)), clusters.get(id))
    order = [name for rubric in rubrics for name in rubric.traits]
    shifts = compare({name: tally.pairs[name] for name in (*order, *tally.pairs) if name in tally.pairs})
    caveats = [*tally.caveats(), *([f"It also took away {removed} scores."] if removed else [])]
    return Comparison(run=next(iter(parts)), traits=shifts, movers=tally.movers(store), caveats=caveats)


def _touched_by_any(store: Store, runs: Sequence[str]) -> Iterator[str]:
    """Yield, once each, the ids of the messages whose scores these runs set."""
    seen: set[str] = set()
    for run in runs:
        for id in touched_by(store, run):
            if id not in seen:
                yield id
                # The last run's ids cannot come again, so a single run needs no memory.
                if run != runs[-1]:
                    seen.add(id)


def _add(
    tally: Tally,
    wordings: Wordings,
    id: str,
    before: Promotion | None,
    after: Promotion,
    opinions: LabelsAndControls | None,
    cluster: str | None,
) -> None:
    trait = wordings.scale_of(after.trait, after.fingerprint.scale_mark) if after.judgment else None
    if trait is None or after.score is None:
        return
    earlier = None
    if before and (score := wordings.on_scale_of(trait, before.score, before.fingerprint)) is not None:
        earlier = SourcedScore(score, str(before.judgment), before.fingerprint)
        control = opinions.controls.get(before.fingerprint) if opinions else None
        if (again := wordings.on_scale_of(trait, control, before.fingerprint)) is not None:
            tally.of(trait).add_noise(score, again)
    later = SourcedScore(after.score, str(after.judgment), after.fingerprint)
    label = consensus(opinions.labels_for(trait).values()) if opinions else None
    tally.add(id, trait, earlier, later, label, cluster=cluster)
