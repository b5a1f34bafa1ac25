"""Redacts what is stored: messages, their context, and all that was said about them. No score goes stale."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from traitgraph.message import Message
from traitgraph.redaction.by_hand import HiddenText
from traitgraph.redaction.pieces import Removed
from traitgraph.redaction.stand_ins import MARK
from traitgraph.redactor import Redactor
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.material import Material, VisibleParts, sent_hash
from traitgraph.signals.measure import Signals
from traitgraph.store.context import PageOfContexts, material_of, relink_context
from traitgraph.store.evaluations import message_in
from traitgraph.store.properties import EXPLANATION, INTENT
from traitgraph.store.restamping import Restamping
from traitgraph.store.tunings import forget_proposals
from traitgraph.store.writing.conversations import unsettle
from traitgraph.store.writing.editor import Editor, edit
from traitgraph.store.writing.notes import blank_notes
from traitgraph_graph.store import Row, Store, Transaction

_FREE_TEXT = ("assessment", "note", "cause", "source")


@dataclass(frozen=True, kw_only=True)
class MessageRedaction:
    """What a redaction changes about one message."""

    old: Message
    new: Message
    removed: Removed
    restamping: Restamping
    edits: Mapping[str, object]
    """To its judgments, promotions and quotes, as a row of the statement that writes them."""


def find_redactions(
    reader: Store | Transaction,
    ids: Sequence[str],
    redactor: Redactor,
    evidence: Mapping[str, str | None] | None = None,
) -> Iterator[MessageRedaction]:
    """Yield what redacting these messages would change. `evidence` has, by id, any that is to replace the stored."""
    contexts = PageOfContexts(reader, ids)
    for row in reader.read("redacting/read", ids=ids):
        node = row["properties"]
        material = material_of(node)
        names = {name: node.get(name) for name in ("source", "source_id", "conversation", "case")}
        old = message_in(node, meta=material.meta, context=contexts.of(node["id"]), **names)
        new, removed = redactor.already_cut(old)
        new = replace(new, evidence=(evidence or {}).get(old.id, new.evidence))
        if redaction := _redaction(row, old, new, material, removed, redactor):
            yield redaction


def _redaction(
    row: Row, old: Message, new: Message, material: Material, removed: Removed, redactor: Redactor
) -> MessageRedaction | None:
    now = material.redacted(new) if new != old else material
    restamping, judgments = Restamping.between(material, now), dict[str, object]()
    for judgment in row["judgments"]:
        edits = redacted_words(judgment, redactor, removed, (old.content, new.content))
        if new != old:
            parts = tuple(each.rpartition("=")[0] for each in judgment.get("seen", ()))
            views = (VisibleParts(parts, evidence) for evidence in (False, True))
            sent = {sent_hash(old, material, view): sent_hash(new, now, view) for view in views}
            edits |= {
                "text_hash": restamping.hash(judgment["text_hash"]),
                "seen": list(restamping.seen(judgment.get("seen"))) or None,
                "sent_hash": sent.get(judgment.get("sent_hash"), judgment.get("sent_hash")),
            }
        judgments |= {judgment["id"]: edits} if edits else {}
    if new == old and not judgments:
        return None
    edits = {
        "id": old.id,
        "judgments": judgments,
        "hashes": {each: restamping.hash(each) for hashes in row["promoted"] for each in hashes if each},
        "quotes": [[each, _quote(each, redactor, removed, (old.content, new.content))] for each in row["quotes"]],
    }
    return MessageRedaction(old=old, new=new, removed=removed, restamping=restamping, edits=edits)


def redacted_words(
    judgment: Mapping[str, Any], redactor: Redactor, removed: Removed, contents: tuple[str, str] = ("", "")
) -> dict[str, object]:
    """Return those of a judgment's properties that a redaction changes. `contents` are its message's, then and now."""
    words: dict[str, object] = {}
    for key, value in judgment.items():
        if key in _FREE_TEXT or key.startswith((EXPLANATION.prefix, INTENT.prefix)):
            is_text = isinstance(value, str)
            clean = [redactor.words(each, removed) for each in ([value] if is_text else value)]
            words[key] = clean[0] if is_text else clean
    if found := judgment.get("detections"):
        quoted = [each | {"quote": _quote(each["quote"], redactor, removed, contents)} for each in json.loads(found)]
        words["detections"] = json.dumps(quoted, ensure_ascii=False)
    return {key: value for key, value in words.items() if value != judgment[key]}


def _quote(quote: str, redactor: Redactor, removed: Removed, contents: tuple[str, str]) -> str:
    """Return a quote with its stand-ins. One that starts or ends inside a secret goes whole."""
    clean, (old, new) = redactor.words(quote, removed), contents
    return MARK if quote in old and clean not in new else clean


def redact_stored(
    store: Store,
    ids: Sequence[str],
    redactor: Redactor,
    measure: Callable[[str], Signals],
    derivations: Sequence[Derivation],
    evidence: Mapping[str, str | None] | None = None,
) -> list[MessageRedaction]:
    """Redact these messages in one transaction, and return what changed. `evidence` is that of `find_redactions`."""

    def work(editor: Editor) -> list[MessageRedaction]:
        transaction = editor.transaction
        found = list(find_redactions(transaction, ids, redactor, evidence))
        changed = [each for each in found if each.new != each.old]
        unsettle(transaction, (each.old.id for each in changed))
        relink_context(transaction, [each.new for each in changed if each.new.context != each.old.context])
        forget_proposals(transaction, [each.old.id for each in changed])
        blank_notes(transaction, [each.old.id for each in found])
        transaction.write("redacting/write", rows=[each.edits for each in found])
        for each in changed:
            editor.nodes[each.new.id].redact(each.new, measure(each.new.content), each.restamping)
        return found

    return edit(store, ids, work, derivations, None)


def hidden_texts(store: Store | None) -> list[HiddenText]:
    """Return the texts that were redacted by hand in this store."""
    return [HiddenText(**row) for row in store.read("redacting/hidden")] if store else []


def remember_hidden(store: Store, texts: Iterable[HiddenText]) -> None:
    """Record that these texts are to be redacted from all that is ingested from now on."""
    store.write("redacting/hide", texts=[each._asdict() for each in texts])


def places_left_alone(store: Store, texts: Sequence[str]) -> list[str]:
    """Return, in words, the kinds of name or wording that hold one of these texts."""
    return [row["place"] for row in store.read("redacting/elsewhere", texts=list(texts))] if texts else []
