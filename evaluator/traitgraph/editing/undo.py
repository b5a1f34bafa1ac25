"""Undo a run: mark its promotions, and put each score back to its latest promotion that still stands."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from traitgraph.errors import InputError
from traitgraph.selection import PAGE
from traitgraph.store.catalog import read_catalog
from traitgraph.store.evaluations import Promotion, promotions_of, standing
from traitgraph.store.promotion import Editor, edit
from traitgraph.store.runs import find_run, finish_run, latest_change, list_runs, new_run_id, start_run
from traitgraph.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Undone:
    run: str
    """The undo's own run, which can be undone in its turn."""
    undid: str
    restored: int
    removed: int
    """Scores that had nothing before them, and are missing again."""
    kept: int
    """Scores that a later run had replaced, and that stay."""


def undo(workspace: Workspace, abbreviation: str | None) -> Undone:
    store = workspace.required_store()
    runs = list_runs(store)
    target = find_run(runs, abbreviation) if abbreviation is not None else latest_change(runs, to="undo")
    # Undoing an undo puts its run's promotions back in force.
    root, undone = target, True
    while root.undoes:
        root, undone = find_run(runs, root.undoes), not undone
    if root.batches:
        raise InputError(f"run {root.id} still has a batch out. Collect it with `traitgraph rescore`, then undo.")
    if not root.changed:
        raise InputError(f"run {target.id} ({target.command}) changed no score, so there is nothing to undo.")

    ids = (row["id"] for row in store.stream("runs/touched", run=root.id, undone=not undone))
    page = list(islice(ids, PAGE))
    if not page and target.undone_by:
        raise InputError(f"run {target.id} is undone already, by {target.undone_by}.")
    run, counts = new_run_id(), Counter[str]()
    start_run(store, run, "undo", {"undoes": target.id, "rubric": root.rubric, "traits": list(root.traits)}, [])
    derivations = read_catalog(store).derivations()
    while page:
        counts += edit(store, page, partial(_undo_page, root.id, undone), derivations, run)
        workspace.on_progress("Undoing", counts["messages"], None)
        page = list(islice(ids, PAGE))
    workspace.on_progress("Undoing", counts["messages"], counts["messages"])
    marks = {target.id: run} | {root.id: run if undone else None}
    store.write("runs/mark_undone", marks=[{"run": id, "by": by} for id, by in marks.items()])
    finish_run(store, run, "finished")
    return Undone(run=run, undid=target.id, restored=counts["restored"], removed=counts["removed"], kept=counts["kept"])


def _undo_page(run: str, undone: bool, editor: Editor) -> Counter[str]:
    counts = Counter(messages=len(editor.nodes))
    returning: list[tuple[str, Promotion]] = []
    for row in editor.transaction.run("evaluations/promotions", ids=list(editor.nodes)):
        id, node, history = row["id"], editor.nodes[row["id"]], row["promotions"]
        edges = [edge for edge in history if edge["run"] == run and edge.get("undone", False) != undone]
        before = {trait: standing(promotions_of(history, trait)) for edge in edges for trait in edge["traits"]}
        for edge in edges:
            edge["undone"] = undone
        cleared = []
        for trait, was in before.items():
            now = standing(promotions_of(history, trait))
            if now is None:
                node.clear(trait)
                cleared.append(trait)
            elif was is None or now.seq != was.seq:
                returning.append((id, now))
            else:
                counts["kept"] += 1
        if cleared:
            node.log(cleared, None, restores=True)
        counts["removed"] += len(cleared)
    editor.transaction.run("evaluations/mark_undone", run=run, ids=list(editor.nodes), undone=undone)
    _restore(editor, returning)
    counts["restored"] = len(returning)
    return counts


def _restore(editor: Editor, returning: Sequence[tuple[str, Promotion]]) -> None:
    judgments = editor.judgments((id, str(promotion.judgment)) for id, promotion in returning)
    together: dict[tuple[str, int], list[Promotion]] = defaultdict(list)
    for id, promotion in returning:
        together[id, promotion.seq].append(promotion)
    for (id, _seq), promotions in together.items():
        node, first = editor.nodes[id], promotions[0]
        judgment, fingerprints = judgments[str(first.judgment)], {each.trait: each.fingerprint for each in promotions}
        node.put(judgment, fingerprints, run=first.run, text_hash=first.text_hash)
        node.log(
            fingerprints, judgment, fingerprints=list(fingerprints.values()), text_hash=first.text_hash, restores=True
        )
