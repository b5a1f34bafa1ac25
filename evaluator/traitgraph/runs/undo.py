"""Undo a run: mark its promotions, and put each score back to its latest promotion that still stands.

Scores come back with their fingerprints, runs and quotes, as do the rubric's weights and names, and the sample's
rate. Undoing a run that only added scores takes them away.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from traitgraph.errors import InputError
from traitgraph.rubric.material import ENDS_LATER
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.lease import Claim, Lease
from traitgraph.store.catalog import read_catalog
from traitgraph.store.history import Promotion, mark_promotions, read_histories, touched_by
from traitgraph.store.judgments import read_judgments
from traitgraph.store.runs import (
    Run,
    find_run,
    finish_run,
    latest_change,
    list_runs,
    mark_runs_undone,
    new_run_id,
    replaced_any,
    start_undo,
)
from traitgraph.store.selecting import in_pages
from traitgraph.store.writing.editor import Editor, edit
from traitgraph.store.writing.refresh import refresh
from traitgraph.store.writing.rubrics_in_force import arrangement_to_restore, put_in_force
from traitgraph.store.writing.unsampled import follow_undo
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class Undone:
    """What an undo did."""

    run: str
    """The undo's own run, which can be undone in its turn."""
    undid: str
    restored: int
    removed: int
    """Scores that had nothing before them, and are missing or unsampled again."""
    kept: int
    """Scores that a later run had replaced, and that stay."""


def undo(
    store: Store, context: RunContext, abbreviation: str | None, before_removing: Callable[[Run], None] | None
) -> Undone:
    """Put back the scores that a run replaced (default: the latest run that changed any and stands)."""
    runs, on_progress = list_runs(store), context.on_progress
    target = find_run(runs, abbreviation) if abbreviation is not None else _latest(runs)
    # Undoing an undo puts its run's promotions back in force.
    root, undone = target, True
    while root.undoes:
        root, undone = find_run(runs, root.undoes), not undone
    if root.alive:
        raise InputError(
            f"run {root.id} ({root.command}, by {root.started_by}) is still at work. Let it end or stop it, then undo."
        )
    if root.batches:
        raise InputError(f"run {root.id} still has a batch out. Collect it with `traitgraph rescore`, then undo.")
    if not root.changed:
        raise InputError(f"run {target.id} ({target.command}) changed no score, so there is nothing to undo.")
    if before_removing and undone and not target.undone_by and not replaced_any(store, root.id):
        before_removing(root)

    remaining = in_pages(touched_by(store, root.id, undone=not undone))
    page = next(remaining, None)
    if not page and target.undone_by:
        raise InputError(f"run {target.id} is undone already, by {target.undone_by}.")
    run, counts = new_run_id(), Counter[str]()
    with Lease(store, run, Claim()):
        start_undo(store, run, undoes=target.id, original=root)
        derivations = read_catalog(store).derivations()
        while page:
            counts += edit(store, page, partial(_undo_page, root.id, undone), derivations, run)
            on_progress("Undoing", counts["messages"], None)
            page = next(remaining, None)
        on_progress("Undoing", counts["messages"], counts["messages"])
        if arrangement := arrangement_to_restore(store, root.id, undone=undone):
            for free_dimensions in (False, True):
                catalog = put_in_force(store, arrangement, free_dimensions=free_dimensions)
                refresh(store, catalog, context.settings.filler_phrases, on_progress)
        mark_runs_undone(store, {target.id: run} | {root.id: run if undone else None})
        judged = [name for each in read_catalog(store).rubrics.values() for name in each.rubric.judged_traits]
        follow_undo(store, root.id, judged, undone=undone)
        finish_run(store, run, "finished")
    return Undone(run=run, undid=target.id, restored=counts["restored"], removed=counts["removed"], kept=counts["kept"])


def _latest(runs: Sequence[Run]) -> Run:
    """Return the run that a bare undo means. That is one with scores still to come, if it is live or the newest."""
    scoring = [run for run in runs if run.request and not run.undone_by]
    newest_change = max((run.changed_at for run in runs if run.changed_at and not run.undone_by), default=None)
    for run in scoring:
        if run.alive or (run.batches and (newest_change is None or run.started_at > newest_change)):
            return run
    return latest_change(runs, to="undo")


def _undo_page(run: str, undone: bool, editor: Editor) -> Counter[str]:
    counts = Counter(messages=len(editor.nodes))
    returning: list[tuple[str, Promotion]] = []
    for id, history in read_histories(editor.transaction, editor.nodes).items():
        marked, cleared = history.marking(run, undone=undone), []
        for trait in history.traits(run=run, undone=not undone):
            was, now = history.standing(trait), marked.standing(trait)
            if now is None:
                cleared.append(trait)
            elif was is None or now.seq != was.seq:
                returning.append((id, now))
            else:
                counts["kept"] += _is_a_score(was)
        if cleared:
            editor.nodes[id].take_away(cleared)
        counts["removed"] += sum(_is_a_score(history.standing(trait)) for trait in cleared)
    mark_promotions(editor.transaction, run, editor.nodes, undone=undone)
    _restore(editor, returning)
    counts["restored"] = sum(_is_a_score(promotion) for _, promotion in returning)
    return counts


def _is_a_score(promotion: Promotion | None) -> bool:
    return promotion is None or tuple(promotion.seen) != ENDS_LATER


def _restore(editor: Editor, returning: Sequence[tuple[str, Promotion]]) -> None:
    judgments = read_judgments(editor.transaction, ((id, str(promotion.judgment)) for id, promotion in returning))
    together: dict[tuple[str, int], list[Promotion]] = defaultdict(list)
    for id, promotion in returning:
        together[id, promotion.seq].append(promotion)
    for (id, _seq), promotions in together.items():
        node, first = editor.nodes[id], promotions[0]
        judgment, fingerprints = judgments[str(first.judgment)], {each.trait: each.fingerprint for each in promotions}
        node.promote(judgment, fingerprints, run=first.run, text_hash=first.text_hash, seen=first.seen, restores=True)
