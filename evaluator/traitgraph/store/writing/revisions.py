"""Changes the text or the context of stored messages, and outdates just the scores that saw what changed."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from traitgraph.message import Message
from traitgraph.rubric.derived import Derivation
from traitgraph.signals.measure import Signals
from traitgraph.store.context import relink_context
from traitgraph.store.history import read_histories
from traitgraph.store.properties import EXPLANATION, INTENT
from traitgraph.store.replays import forget_replays
from traitgraph.store.tunings import forget_proposals
from traitgraph.store.writing.conversations import is_in_conversation, unsettle
from traitgraph.store.writing.editor import Editor, LockedEvaluation, edit
from traitgraph.store.writing.notes import blank_notes
from traitgraph_graph.store import Store, Transaction


@dataclass(frozen=True, kw_only=True)
class Revision:
    """A stored message as it is to be from now on."""

    message: Message
    """The message as it is to be, with all of its texts, context and meta, changed or not."""
    followed: bool
    new_words: bool = False
    """Whether its content or prompt changes, which outdates every score."""
    new_context: bool = False
    """Whether its evidence or its context does."""
    forgets: bool = False
    """Whether what was written about the parts that change is to go, as that may repeat their old text."""
    ends_now: bool = False
    """Whether the messages that followed it have been deleted, or have moved to another conversation."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Its `case` and its `conversation`, where they change."""
    origins: Mapping[str, str] = field(default_factory=dict)
    """By column, the source that it comes from, where that is not the message's own."""


def revise(
    store: Store, revisions: Sequence[Revision], measure: Callable[[str], Signals], derivations: Sequence[Derivation]
) -> int:
    """Apply revisions in one transaction, and return the number of scores that they outdated."""

    def work(editor: Editor) -> int:
        transaction, present = editor.transaction, [each for each in revisions if each.message.id in editor.nodes]
        with_tools = (each.message.id for each in present if each.new_context and is_in_conversation(each.message))
        unsettle(transaction, editor.nodes, also_mark=with_tools)
        relink_context(transaction, [each.message for each in present if each.new_context])
        histories, outdated = read_histories(transaction, editor.nodes), 0
        for each in present:
            node, message = editor.nodes[each.message.id], each.message
            if each.ends_now:
                node.end_conversation()
            signals = measure(message.content) if each.new_words else None
            node.revise(message, signals, each.origins, followed=each.followed)
            node.rename(each.names)
            outdated += node.reassess(histories[message.id])
        forgetting = {each.message.id: editor.nodes[each.message.id] for each in present if each.forgets}
        _forget_words(transaction, forgetting, {each.message.id for each in present if each.forgets and each.new_words})
        return outdated

    return edit(store, (each.message.id for each in revisions), work, derivations, None) if revisions else 0


def later_messages(store: Store, ids: Iterable[str]) -> list[str]:
    """Return the ids of the messages that come after these in their conversations."""
    return [row["id"] for row in store.read("evaluations/later", ids=list(ids))]


def _forget_words(transaction: Transaction, nodes: Mapping[str, LockedEvaluation], reworded: Collection[str]) -> None:
    """Take the words out of the judgments that were made on what these messages no longer show."""
    if not nodes:
        return
    rows = []
    for row in transaction.read("evaluations/judgment_keys", ids=list(nodes)):
        node, seen = nodes[row["evaluation"]], tuple(row["seen"] or ())
        if not all(node.still_shows(trait, row["text_hash"], seen) for trait in row["wanted"] or [""]):
            written = [name for name in row["names"] if name.startswith((EXPLANATION.prefix, INTENT.prefix))]
            # Without its `sent_hash`, no other message is given a copy of what is left.
            properties = dict.fromkeys([*written, "assessment", "note", "sent_hash"])
            # A quote is always from the message's own text.
            properties |= dict.fromkeys(["detections"] if row["evaluation"] in reworded else [])
            rows.append({"evaluation": row["evaluation"], "judgment": row["judgment"], "properties": properties})
    transaction.write("evaluations/forget_words", rows=rows, ids=list(reworded))
    forget_proposals(transaction, list(nodes))
    blank_notes(transaction, list(nodes))
    forget_replays(transaction, list(nodes))
