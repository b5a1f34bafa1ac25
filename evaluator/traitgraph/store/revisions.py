"""Changes the text or the context of stored messages, and outdates just the scores that saw what changed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from traitgraph.message import Message
from traitgraph.rubric.derived import Derivation
from traitgraph.signals.measure import Signals
from traitgraph.store.context import attach_context, detach_context, remove_unneeded
from traitgraph.store.editor import Editor, edit
from traitgraph.store.history import read_histories
from traitgraph.store.properties import EXPLANATION, INTENT
from traitgraph.store.tunings import forget_proposals
from traitgraph_graph.store import Store, Transaction


@dataclass(frozen=True, kw_only=True)
class Revision:
    """A stored message as it is to be from now on."""

    message: Message
    """With all of its texts, context and meta, changed or not."""
    followed: bool
    new_words: bool = False
    """Whether its content or prompt changes, which outdates every score."""
    new_context: bool = False
    """Whether its evidence or its context does."""
    forgets: bool = False
    """Whether what judges wrote about it is to go, as that may repeat the old text."""


def revise(
    store: Store, revisions: Sequence[Revision], measure: Callable[[str], Signals], derivations: Sequence[Derivation]
) -> int:
    """Apply revisions in one transaction, and return the number of scores that they outdated."""

    def work(editor: Editor) -> int:
        transaction, present = editor.transaction, [each for each in revisions if each.message.id in editor.nodes]
        relinked = [each.message for each in present if each.new_context]
        released = detach_context(transaction, (message.id for message in relinked))
        attach_context(transaction, relinked)
        remove_unneeded(transaction, released)
        _forget_words(transaction, [each.message.id for each in present if each.forgets])
        histories, outdated = read_histories(transaction, editor.nodes), 0
        for each in present:
            node, message = editor.nodes[each.message.id], each.message
            node.revise(message, measure(message.content) if each.new_words else None, followed=each.followed)
            outdated += node.reassess(histories[message.id])
        return outdated

    return edit(store, (each.message.id for each in revisions), work, derivations, None) if revisions else 0


def later_messages(store: Store, ids: Iterable[str]) -> list[str]:
    """Return the ids of the messages that come after these in their conversations."""
    return [row["id"] for row in store.read("evaluations/later", ids=list(ids))]


def _forget_words(transaction: Transaction, ids: Sequence[str]) -> None:
    if not ids:
        return
    rows = []
    for row in transaction.read("evaluations/judgment_keys", ids=ids):
        written = [name for name in row["names"] if name.startswith((EXPLANATION.prefix, INTENT.prefix))]
        # Without its `sent_hash`, no other message is given a copy of what is left.
        properties = dict.fromkeys([*written, "detections", "assessment", "note", "sent_hash"])
        rows.append({"evaluation": row["evaluation"], "judgment": row["judgment"], "properties": properties})
    transaction.write("evaluations/forget_words", rows=rows, ids=ids)
    forget_proposals(transaction, ids)
