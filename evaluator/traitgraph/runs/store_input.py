"""Store the messages that were read, with the scores that came with them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from traitgraph.message import Message
from traitgraph.progress import OnProgress
from traitgraph.rubric.fingerprint import IMPORTED, Fingerprint
from traitgraph.rubric.model import Trait
from traitgraph.rubric.precedence import unmet_requirement
from traitgraph.runs.intake import Intake, StagedMessages
from traitgraph.signals.measure import SignalReader, Signals
from traitgraph.store.catalog import Catalog
from traitgraph.store.editor import Editor, edit
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id
from traitgraph.store.judgments import Judgment
from traitgraph.store.messages import add_messages, link_messages
from traitgraph.store.pipeline import Pipeline
from traitgraph.store.promotion import commit
from traitgraph.store.updates import EvaluationUpdate, ScoreToPromote
from traitgraph_graph.store import Store


def store_input(
    store: Store, catalog: Catalog, staged: StagedMessages, run: str, reader: SignalReader, on_progress: OnProgress
) -> Intake:
    """Store new messages, lengthen those that have grown, import scores, and count all that."""
    intake, derivations, done = replace(staged.intake), catalog.derivations(), 0
    importable = {
        name: trait
        for each in catalog.rubrics.values()
        for name, trait in each.rubric.traits.items()
        if catalog.trait_holders.get(name) == each.name
    }

    def write(page: Sequence[Message], known: Mapping[str, StoredEvaluation], signals: Mapping[str, Signals]) -> Intake:
        counts = Intake(read=len(page), new=add_messages(store, page, signals))
        if grown := [each for each in page if each.id in known and has_grown(each, known[each.id])]:
            counts.updated = len(grown)
            edit(store, (each.id for each in grown), partial(_grow, grown, reader), derivations, None)
            known = evaluations_by_id(store, (each.id for each in page))
        imports = (
            _import(each, known.get(each.id) or StoredEvaluation(message=each), importable, run)
            for each in page
            if each.scores
        )
        if updates := list(filter(None, imports)):
            counts.imported = commit(store, updates, derivations).promoted
        return counts

    def count(page: Intake) -> None:
        nonlocal done
        done += page.read
        intake.new += page.new
        intake.updated += page.updated
        intake.imported += page.imported
        on_progress("Storing", done, staged.count)

    # One at a time: two pages would lock their agents in different orders.
    writes = Pipeline(1, count)
    for page in staged.pages():
        known = evaluations_by_id(store, (each.id for each in page))
        signals = {each.id: reader.measure(each.content) for each in page if each.id not in known}
        writes.submit(partial(write, page, known, signals))
    writes.finish()
    for links in staged.links():
        link_messages(store, links)
    intake.known = intake.read - intake.new
    return intake


def has_grown(message: Message, stored: StoredEvaluation) -> bool:
    """Say whether a message comes with more text than the store has of it."""
    return len(message.content) > len(stored.message.content)


def _grow(messages: Sequence[Message], reader: SignalReader, editor: Editor) -> None:
    for message in messages:
        if (node := editor.nodes.get(message.id)) and node.text_hash != message.text_hash:
            node.replace_text(message, reader.measure(message.content))


def scores_to_import(
    message: Message, stored: StoredEvaluation, importable: Mapping[str, Trait]
) -> dict[str, Fingerprint]:
    """Return the traits that will take the score that came with a message, each with its new fingerprint."""
    if len(message.content) < len(stored.message.content):
        return {}
    offered = {
        name: Fingerprint.of_import(importable[name], screen=name in message.screened) for name in message.scores
    }
    return {
        name: new
        for name, new in offered.items()
        if not unmet_requirement(
            stored.scores.fingerprint(name), new, differs=stored.scores.score(name) != message.scores[name]
        )
    }


def _import(
    message: Message, stored: StoredEvaluation, importable: Mapping[str, Trait], run: str
) -> EvaluationUpdate | None:
    taken = scores_to_import(message, stored, importable)
    if not taken:
        return None
    text_hash = stored.message.text_hash
    judgment = Judgment(
        run=run,
        purpose="import",
        judge=IMPORTED,
        text_hash=text_hash,
        wanted=taken,
        scores={name: float(message.scores[name]) for name in taken},
        source=message.source,
    )
    promote = {
        name: ScoreToPromote(judgment=judgment.id, fingerprint=each, expected_run=stored.scores.run(name))
        for name, each in taken.items()
    }
    return EvaluationUpdate(evaluation=message.id, run=run, text_hash=text_hash, judgment=judgment, promote=promote)
