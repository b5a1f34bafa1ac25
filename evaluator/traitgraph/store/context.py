"""Keeps context once: turns as nodes in a chain, and equal system prompts or tool definitions as one node."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from traitgraph.context import Context, ContextTurn, TurnRecord, backwards, chained
from traitgraph.hashing import digest
from traitgraph.message import Message
from traitgraph.rubric.material import STORED_PARTS, Material, context_hashes
from traitgraph.store.properties import CONTEXT_HASH, META
from traitgraph.transcript import has_failed, tool_call_in
from traitgraph_graph.store import Store, Transaction


def context_properties(context: Context | None) -> dict[str, object]:
    """Return what an evaluation's own node holds of its context. A property that is `None` is to be absent."""
    return {
        "has_context": context is not None or None,
        "reference": context and context.reference,
        "turns_before": context and context.before and context.before.depth,
        **CONTEXT_HASH.keyed(dict.fromkeys(STORED_PARTS) | context_hashes(context)),
    }


def material_of(node: Mapping[str, Any]) -> Material:
    """Return the hashes among an evaluation's properties."""
    return Material(
        text_hash=node["text_hash"],
        earlier_text_hashes=node.get("earlier_text_hashes") or (),
        has_context=bool(node.get("has_context")),
        followed=bool(node.get("followed")),
        parts={part: each for part in STORED_PARTS if (each := node.get(CONTEXT_HASH.key(part)))},
        meta=META.within(node),
    )


def attach_context(
    transaction: Transaction, messages: Iterable[Message], stored_turns: Container[str] = ()
) -> list[str]:
    """Store the messages' turns and system prompts, and link them. Return the ids of the turns that were sent.

    `stored_turns` are known to be in the store, with all before them, and are not sent again.
    """
    turns: dict[str, ContextTurn] = {}
    systems: dict[str, str] = {}
    tool_sets: dict[str, str] = {}
    rows = []
    for message in messages:
        context = message.context
        if context is None or not (context.system or context.before or context.after or context.tool_definitions):
            continue
        for tip in (context.before, context.after):
            for turn in backwards(tip):
                if turn.id in turns or turn.id in stored_turns:
                    break
                turns[turn.id] = turn
        if context.system and context.system not in systems:
            systems[context.system] = digest(context.system, 32)
        if (offered := context.tool_definitions) and offered not in tool_sets:
            tool_sets[offered] = digest(offered, 32)
        texts = {"system": systems.get(context.system or ""), "tool_definitions": tool_sets.get(offered or "")}
        tips = {"before": context.before and context.before.id, "after": context.after and context.after.id}
        rows.append({"id": message.id, **texts, **tips})
    add_turns(transaction, turns.values())
    if systems or tool_sets:
        transaction.write("context/add_systems", systems=_in_order(systems), tool_sets=_in_order(tool_sets))
    if rows:
        transaction.write("context/attach", rows=rows)
    return list(turns)


def add_turns(transaction: Transaction, turns: Iterable[ContextTurn]) -> None:
    """Store those of these turns that are new. The one before each is stored, or among them."""
    # Sorted, so that two processes that ingest one file take their locks in the same order.
    rows = [
        {"id": turn.id, "before": turn.before and turn.before.id, "properties": _turn_properties(turn)}
        for turn in sorted(turns, key=lambda turn: turn.id)
    ]
    if rows:
        transaction.write("context/add_turns", turns=rows)


def _turn_properties(turn: ContextTurn) -> dict[str, object]:
    return {"kind": turn.kind, "text": turn.text, **tool_properties(turn)}


def tool_properties(turn: ContextTurn) -> dict[str, object]:
    """Return what the node of a call, or of a result, holds besides its text."""
    if turn.kind == "tool_result":
        return {"failed": has_failed(turn), "turns_since_call": turn.turns_since_call}
    return tool_call_in(turn)._asdict() if turn.kind == "tool_call" else {}


def _in_order(ids_by_text: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"id": ids_by_text[text], "text": text} for text in sorted(ids_by_text)]


def relink_context(transaction: Transaction, messages: Sequence[Message]) -> None:
    """Give stored messages these contexts in place of their old ones, which go if nothing else needs them."""
    released = detach_context(transaction, (message.id for message in messages))
    attach_context(transaction, messages)
    remove_unneeded(transaction, released)


def detach_context(transaction: Transaction, ids: Iterable[str]) -> list[str]:
    """Unlink messages from their context, and return the ids of the nodes that they pointed at."""
    return [row["id"] for row in transaction.write("context/detach", ids=list(ids))]


def remove_unneeded(transaction: Transaction, released: Sequence[str]) -> None:
    """Delete those of the released turns and system prompts, and of the turns before them, that nothing needs now."""
    if not released:
        return
    rows = transaction.read("context/holders", ids=released)
    holders, before = {row["id"]: row["holders"] for row in rows}, {row["id"]: row["before"] for row in rows}
    unneeded = [id for id, count in holders.items() if not count]
    # The list grows as it is read: each turn that goes lets go of the one before it.
    for id in unneeded:
        if earlier := before[id]:
            holders[earlier] -= 1
            if not holders[earlier]:
                unneeded.append(earlier)
    transaction.write("context/remove", turns=unneeded, systems=released)


class PageOfContexts:
    """The contexts of some messages, which are read together when the first of them is wanted."""

    def __init__(self, store: Store | Transaction, ids: Sequence[str]) -> None:
        self._store = store
        self._ids = ids

    def of(self, id: str) -> Context | None:
        """Return one message's context, if the store knows it."""
        return self._contexts.get(id)

    @cached_property
    def _contexts(self) -> dict[str, Context]:
        links = self._store.read("context/links", ids=self._ids)
        tips = {row[side] for row in links for side in ("before", "after") if row[side]}
        rows = self._store.read("context/turns", ids=list(tips))
        turns = chained(TurnRecord(*each) for row in rows for each in row["turns"])
        wanted = list({row[part] for row in links for part in ("system", "tool_definitions") if row[part]})
        systems = {row["id"]: row["text"] for row in self._store.read("context/systems", ids=wanted)}
        return {
            row["id"]: Context(
                system=systems.get(row["system"]),
                before=turns.get(row["before"]),
                after=turns.get(row["after"]),
                reference=row["reference"],
                tool_definitions=systems.get(row["tool_definitions"]),
            )
            for row in links
        }
