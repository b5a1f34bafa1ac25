"""What a run did to the scores."""

from itertools import islice

from traitgraph.editing.comparison import Comparison, Opinions, Reading, Tally, read_opinions
from traitgraph.rubric.fingerprint import mark_of
from traitgraph.selection import PAGE
from traitgraph.stats.paired import compare
from traitgraph.store.catalog import read_catalog
from traitgraph.store.evaluations import Promotion, promotions_of
from traitgraph.store.runs import find_run, latest_change, list_runs
from traitgraph.store.wordings import Wordings
from traitgraph.workspace import Workspace


def diff(workspace: Workspace, abbreviation: str | None) -> Comparison:
    store = workspace.required_store()
    runs = list_runs(store)
    run = latest_change(runs, to="compare") if abbreviation is None else find_run(runs, abbreviation)
    rubrics = [each.rubric for each in read_catalog(store).rubrics.values()]
    wordings, tally, removed = Wordings(store, runs, rubrics), Tally(), 0
    has_opinions = any(each.command in ("try", "calibrate") for each in runs)
    ids = (row["id"] for row in store.stream("runs/touched", run=run.id, undone=None))
    while page := list(islice(ids, PAGE)):
        opinions = read_opinions(store, page) if has_opinions else {}
        for row in store.read("evaluations/promotions", ids=page):
            for name in {name for edge in row["promotions"] if edge["run"] == run.id for name in edge["traits"]}:
                history = promotions_of(row["promotions"], name)
                own = [at for at, promotion in enumerate(history) if promotion.run == run.id]
                before, after = history[own[0] - 1] if own[0] else None, history[own[-1]]
                removed += after.score is None
                _add(tally, wordings, row["id"], before, after, opinions.get((row["id"], name)))
    order = [name for rubric in rubrics for name in rubric.traits]
    shifts = compare({name: tally.pairs[name] for name in (*order, *tally.pairs) if name in tally.pairs})
    caveats = [*tally.caveats(), *([f"It also took away {removed} scores."] if removed else [])]
    return Comparison(run=run.id, traits=shifts, movers=tally.movers(store), caveats=caveats)


def _add(
    tally: Tally, wordings: Wordings, id: str, before: Promotion | None, after: Promotion, opinions: Opinions | None
) -> None:
    trait = wordings.scale_of(after.trait, mark_of(after.fingerprint)) if after.judgment else None
    if trait is None or after.score is None:
        return
    earlier = None
    if before and (score := wordings.on_scale_of(trait, before.score, before.fingerprint)) is not None:
        earlier = Reading(score, str(before.judgment), before.fingerprint)
        control = opinions.controls.get(before.fingerprint) if opinions else None
        if (again := wordings.on_scale_of(trait, control, before.fingerprint)) is not None:
            tally.of(trait).noise.add(again - score)
    later = Reading(after.score, str(after.judgment), after.fingerprint)
    tally.add(id, trait, earlier, later, opinions.label(trait) if opinions else None)
