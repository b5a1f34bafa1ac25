"""Store messages, with the scores that came with them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from traitgraph.message import Message
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING
from traitgraph.rubric.model import Trait
from traitgraph.runs.calls import Change, Pick, given_scores, new_judgment
from traitgraph.runs.intake import Intake, Staged
from traitgraph.runs.refresh import signal_properties
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import Catalog
from traitgraph.store.evaluations import Entry, read_entries
from traitgraph.store.pipeline import Pipeline
from traitgraph.store.promotion import Editor, commit, edit
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store


def store_messages(workspace: Workspace, store: Store, catalog: Catalog, staged: Staged, run: str) -> Intake:
    intake, derivations = replace(staged.intake), catalog.derivations()
    importable = {
        name: trait
        for each in catalog.rubrics.values()
        for name, trait in each.rubric.traits.items()
        if catalog.trait_holders.get(name) == each.name
    }
    reader, done = SignalReader(workspace.settings.filler_phrases), 0

    def write(page: Sequence[Message], known: Mapping[str, Entry], rows: list[dict[str, object]]) -> Intake:
        counts = Intake(read=len(page), new=store.write("evaluations/add", rows=rows)[0]["new"])
        if grown := [each for each in page if each.id in known and has_grown(each, known[each.id])]:
            counts.updated = len(grown)
            edit(store, (each.id for each in grown), partial(_grow, grown, reader), derivations, None)
            known = known_entries(store, page)
        imports = (
            _import(each, known.get(each.id) or Entry(message=each), importable, run) for each in page if each.scores
        )
        if changes := list(filter(None, imports)):
            counts.imported = commit(store, changes, derivations).promoted
        return counts

    def count(page: Intake) -> None:
        nonlocal done
        done += page.read
        intake.new += page.new
        intake.updated += page.updated
        intake.imported += page.imported
        workspace.on_progress("Storing", done, staged.count)

    # One at a time: two pages would lock their agents in different orders.
    writes = Pipeline(1, count)
    for page in staged.pages():
        known = known_entries(store, page)
        # Sorted, so that two processes that ingest one file lock its nodes in the same order.
        rows = [_row(each, None if each.id in known else reader) for each in sorted(page, key=lambda each: each.id)]
        writes.submit(partial(write, page, known, rows))
    writes.finish()
    for links in staged.links():
        store.write("evaluations/link", links=links)
    intake.known = intake.read - intake.new
    return intake


def known_entries(store: Store | None, page: Sequence[Message]) -> dict[str, Entry]:
    entries = read_entries(store, [[message.id for message in page]]) if store else ()
    return {entry.message.id: entry for entry in entries}


def has_grown(message: Message, entry: Entry) -> bool:
    return len(message.content) > len(entry.message.content)


def _text(message: Message, reader: SignalReader) -> dict[str, object]:
    text = {"content": message.content, "prompt": message.prompt, "evidence": message.evidence}
    return {**text, "text_hash": message.text_hash, **signal_properties(reader, message.content)}


def _row(message: Message, reader: SignalReader | None) -> dict[str, object]:
    """With no reader, the message is known and its text is not sent again."""
    origin = {"source": message.source, "source_id": message.source_id, "conversation": message.conversation}
    return {
        "id": message.id,
        "agent": message.agent,
        "created_at": message.created_at and message.created_at.isoformat(),
        "properties": origin | _text(message, reader) if reader else None,
        "meta": {f"meta_{name}": value for name, value in message.meta.items()},
    }


def _grow(messages: Sequence[Message], reader: SignalReader, editor: Editor) -> None:
    for message in messages:
        if (node := editor.nodes.get(message.id)) and node.properties["text_hash"] != message.text_hash:
            stale = {
                key: fingerprint.outdated(value) for key, value in node.properties.items() if key.startswith("fp_")
            }
            node.overwrite({**_text(message, reader), **stale})


def importable_scores(message: Message, entry: Entry, importable: Mapping[str, Trait]) -> dict[str, str]:
    """A file's score fills a gap, corrects an earlier import or replaces the screen's. It never replaces a judge's."""
    taken = {}
    for name, score in message.scores.items():
        stored, screen = entry.fingerprint(name), name in message.screened
        corrects = fingerprint.kind_of(stored) == fingerprint.IMPORTED and entry.score(name) != score
        if (
            stored == MISSING
            or (not screen and (corrects or fingerprint.is_screen(stored)))
            or (corrects and fingerprint.is_screen(stored))
        ):
            taken[name] = fingerprint.imported(importable[name], screen=screen)
    return taken if len(message.content) >= len(entry.message.content) else {}


def _import(message: Message, entry: Entry, importable: Mapping[str, Trait], run: str) -> Change | None:
    taken = importable_scores(message, entry, importable)
    if not taken:
        return None
    text_hash = entry.message.text_hash
    judgment = new_judgment(run, "import", fingerprint.IMPORTED, text_hash, taken)
    judgment |= given_scores({name: float(message.scores[name]) for name in taken}) | {"source": message.source}
    picks = {
        name: Pick(judgment=judgment["id"], fingerprint=each, expected_run=entry.run(name))
        for name, each in taken.items()
    }
    return Change(evaluation=message.id, run=run, text_hash=text_hash, judgment=judgment, picks=picks)
