"""Recompute what needs no judge: derived values after a change of formula, signals after a change of phrases."""

from collections.abc import Mapping, Sequence
from functools import partial

from traitgraph.hashing import digest
from traitgraph.progress import OnProgress
from traitgraph.selection import EVERYTHING
from traitgraph.signals.measure import SignalReader, Signals
from traitgraph.store.catalog import Catalog, SourcedRubric, remember_phrases, set_formulas
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.selecting import pages
from traitgraph.store.writing.editor import Editor, edit
from traitgraph_graph.store import Store

_TASK = "Refreshing derived values"


def needs_refresh(catalog: Catalog, sourced: SourcedRubric, filler_phrases: Sequence[str]) -> bool:
    """Say whether a run under this rubric and these phrases would recompute anything."""
    known = sourced.rubric.name in catalog.rubrics
    return (known and bool(catalog.adopting(sourced).out_of_date())) or _phrases_changed(catalog, filler_phrases)


def refresh(store: Store, catalog: Catalog, filler_phrases: Sequence[str] | None, on_progress: OnProgress) -> int:
    """Recompute what is out of date, and return the number of messages that changed.

    The marks that say so are written last, so a crash means another pass. With no phrases, signals stay.
    """
    due, remeasure = catalog.out_of_date(), filler_phrases is not None and _phrases_changed(catalog, filler_phrases)
    if not (due or remeasure):
        return 0
    reader = SignalReader(filler_phrases or ()) if remeasure else None
    if remeasure:
        remember_phrases(store, "changing")
    done = changed = 0
    for ids in pages(store, EVERYTHING):
        signals = {}
        if reader:
            signals = {each.message.id: reader.measure(each.message.content) for each in read_evaluations(store, ids)}
        editor = edit(store, ids, partial(_put_signals, signals), catalog.derivations(), None)
        changed += sum(bool(node.edits) for node in editor.nodes.values())
        done += len(ids)
        on_progress(_TASK, done, None)
    on_progress(_TASK, done, done)
    set_formulas(store, {each.rubric.name: each.digest for each in due})
    if filler_phrases is not None:
        remember_phrases(store, _digest(filler_phrases))
    return changed


def _put_signals(signals: Mapping[str, Signals], editor: Editor) -> Editor:
    for id in signals.keys() & editor.nodes.keys():
        editor.nodes[id].set_signals(signals[id])
    return editor


def _digest(filler_phrases: Sequence[str]) -> str | None:
    return digest(sorted(filler_phrases)) if filler_phrases else None


def _phrases_changed(catalog: Catalog, filler_phrases: Sequence[str]) -> bool:
    return catalog.store_id is not None and catalog.phrases != _digest(filler_phrases)
