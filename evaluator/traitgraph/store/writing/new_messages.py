"""Adds messages to the store, with any scores that they have already, so that each node is written once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.message import Message
from traitgraph.rubric.derived import Derivation
from traitgraph.scratch import ScratchSet
from traitgraph.signals.measure import Signals
from traitgraph.store.context import attach_context, context_properties
from traitgraph.store.messages import signal_properties, text_properties
from traitgraph.store.properties import FINGERPRINT_DIGEST, META, fingerprint_digest
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.editor import NewEdges, editable
from traitgraph.store.writing.promotion import Committed, apply_updates, commit
from traitgraph_graph.store import Store, Transaction


@dataclass(frozen=True, slots=True)
class NewMessage:
    """A message that the store is not known to have."""

    message: Message
    signals: Signals
    followed: bool


class _AddedMeanwhile(Exception):
    """Another command has stored one of the messages, so its scores need the lock that any change takes."""


class PageToAdd:
    """New messages with their first scores. Making one works out the nodes, and only `write` touches the store.

    The updates must belong to one run, and bring the judgments that they promote.
    """

    def __init__(
        self, messages: Sequence[NewMessage], updates: Sequence[EvaluationUpdate], derivations: Sequence[Derivation]
    ) -> None:
        self._messages, self._updates, self._derivations = messages, updates, derivations
        self._properties = {each.message.id: _properties(each) for each in messages}
        scored = dict.fromkeys(update.evaluation for update in updates)
        rows = ({"properties": self._properties[id] | {"id": id}, "judgments": [], "promoted_by": []} for id in scored)
        nodes = editable(rows, derivations)
        self._committed = apply_updates(nodes, updates)
        for node in nodes.values():
            node.derive(derivations)
        self._edits = {id: node.edits for id, node in nodes.items()}
        self._edges = NewEdges(nodes)

    def __len__(self) -> int:
        return len(self._messages)

    def write(self, store: Store, stored_turns: ScratchSet) -> tuple[int, Committed]:
        """Return how many messages were new, and what became of the scores. `stored_turns` are not sent again."""
        try:
            return self._add(store, stored_turns, with_scores=bool(self._updates)), self._committed
        except _AddedMeanwhile:
            return self._add(store, stored_turns, with_scores=False), commit(store, self._updates, self._derivations)

    def _add(self, store: Store, stored_turns: ScratchSet, *, with_scores: bool) -> int:
        edits = self._edits if with_scores else {}
        # Sorted, so that two processes that ingest one file lock its nodes in the same order.
        messages = sorted((each.message for each in self._messages), key=lambda message: message.id)
        rows = [_row(each, self._properties[each.id] | edits.get(each.id, {})) for each in messages]

        def write(transaction: Transaction) -> tuple[int, list[str]]:
            new = transaction.write("evaluations/add", rows=rows)[0]["new"]
            if with_scores:
                if new < len(rows):
                    raise _AddedMeanwhile
                self._edges.write(transaction, self._updates[0].run)
            return new, attach_context(transaction, (each.message for each in self._messages), stored_turns)

        new, turns = store.transact(write) if rows else (0, [])
        for id in turns:
            stored_turns.add(id)
        return new


def _properties(new: NewMessage) -> dict[str, object]:
    message = new.message
    state = {key: value for key, value in context_properties(message.context).items() if value is not None}
    return {
        "source": message.source,
        "source_id": message.source_id,
        "conversation": message.conversation,
        "followed": new.followed or None,
        FINGERPRINT_DIGEST: fingerprint_digest(state),
        **state,
        **text_properties(message),
        **signal_properties(new.signals),
        **META.keyed(message.meta),
    }


def _row(message: Message, properties: Mapping[str, object]) -> dict[str, object]:
    created_at = message.created_at and message.created_at.isoformat()
    return {"id": message.id, "agent": message.agent, "created_at": created_at, "properties": properties}
