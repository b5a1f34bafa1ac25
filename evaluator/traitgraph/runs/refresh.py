"""Recompute what needs no judge: derived values after a change of formula, signals after a change of phrases."""

from collections.abc import Iterator, Sequence
from functools import partial

from traitgraph.hashing import digest
from traitgraph.selection import EVERYTHING, pages
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import Catalog, Sourced
from traitgraph.store.evaluations import read_entries
from traitgraph.store.promotion import Editor, edit
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store

SIGNALS = ("filler_count", "preamble_words", "density")


def signal_properties(reader: SignalReader, text: str) -> dict[str, object]:
    signals = reader.measure(text)
    return {name: getattr(signals, name) for name in SIGNALS}


def needs_refresh(workspace: Workspace, catalog: Catalog, sourced: Sourced) -> bool:
    known = sourced.rubric.name in catalog.rubrics
    return (known and bool(catalog.adopting(sourced).out_of_date())) or _phrases_changed(workspace, catalog)


def refresh(workspace: Workspace, store: Store, catalog: Catalog) -> int:
    """Returns the number of messages that changed. The marks are written last, so a crash means another pass."""
    due, remeasure = catalog.out_of_date(), _phrases_changed(workspace, catalog)
    if not (due or remeasure):
        return 0
    reader = SignalReader(workspace.settings.filler_phrases) if remeasure else None
    if remeasure:
        store.write("catalog/remember", values={"phrases": "changing"})
    changed = 0
    for ids in _reported(pages(store, EVERYTHING), workspace):
        signals = {}
        if reader:
            signals = {
                each.message.id: signal_properties(reader, each.message.content) for each in read_entries(store, [ids])
            }
        editor = edit(store, ids, partial(_put_signals, signals), catalog.derivations(), None)
        changed += sum(bool(node.edits) for node in editor.nodes.values())
    store.write("catalog/set_derived", rubrics=[{"name": each.rubric.name, "derived": each.digest} for each in due])
    store.write("catalog/remember", values={"phrases": _phrases(workspace)})
    return changed


def _put_signals(signals: dict[str, dict[str, object]], editor: Editor) -> Editor:
    for id, node in editor.nodes.items():
        node.update(signals.get(id, {}))
    return editor


def _phrases(workspace: Workspace) -> str | None:
    return digest(sorted(workspace.settings.filler_phrases)) if workspace.settings.filler_phrases else None


def _phrases_changed(workspace: Workspace, catalog: Catalog) -> bool:
    return bool(catalog.store) and catalog.store.get("phrases") != _phrases(workspace)


def _reported(ids: Iterator[list[str]], workspace: Workspace) -> Iterator[Sequence[str]]:
    done = 0
    for page in ids:
        yield page
        done += len(page)
        workspace.on_progress("Refreshing derived values", done, None)
    workspace.on_progress("Refreshing derived values", done, done)
