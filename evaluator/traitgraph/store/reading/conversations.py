"""Finds conversations, and reads their messages."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from traitgraph.errors import InputError
from traitgraph.store.properties import SCORE
from traitgraph.store.selecting import ids_meant_by, resolve
from traitgraph_graph.store import Row, Store


def keys_of_conversations(store: Store, id: str) -> list[str]:
    """Return the first messages' ids of the conversations that have this id, or the one id that starts with it."""
    rows = store.read("conversations/find", id=id) if id else []
    if len(names := list(dict.fromkeys(row["id"] for row in rows))) > 1 and id not in names:
        raise InputError(f'"{id}" could be any of several conversations: {", ".join(names[:5])}. Give more of the id.')
    return [row["key"] for row in rows if row["id"] == names[0]]


def names_a_conversation(store: Store, id: str) -> bool:
    """Say whether an id stands for a conversation. A message's own id, and the one in its file, come first."""
    found = [row["id"] for row in store.read("conversations/find", id=id)] if id else []
    messages = ids_meant_by(store, id) if found else []
    # A conversation with no name is called by the start of its first message's id.
    is_its_whole_id = id in found and id not in messages and all(each.startswith(id) for each in messages)
    return bool(found) and (not messages or is_its_whole_id or (id in found and len(messages) > 1))


def message_in_conversation(store: Store, id: str) -> str:
    """Return the id of a message of the conversation that an id stands for, be it its own or a message's."""
    return keys_of_conversations(store, id)[0] if names_a_conversation(store, id) else resolve(store, id)


def messages_beside(store: Store, message: str, *, in_full: bool) -> list[Row]:
    """Return all the messages of a message's conversation, those with the fewest turns before them first.

    Unless `in_full`, their properties are only their texts and their places.
    """
    return store.read("conversations/messages", id=message, in_full=in_full)


def has_cases(store: Store) -> bool:
    """Say whether any message has a case."""
    return bool(store.read("conversations/has_cases")[0]["found"])


def summaries(store: Store, last_messages: Sequence[str], traits: Sequence[str]) -> Iterator[tuple[str, Row]]:
    """Yield, by its last message's id, a conversation's size and tools, and its messages' means on these traits."""
    keys = list(map(SCORE.key, traits))
    for row in store.read("conversations/summaries", ids=last_messages, keys=keys):
        names, calls, failures = zip(*row["tools"], strict=True) if row["tools"] else ((), (), ())
        counts = {"messages": row["messages"], "tool_calls": sum(calls), "tool_errors": sum(failures)}
        means = {key: fmean(scores) if scores else None for key, scores in zip(keys, row["scores"], strict=True)}
        yield row["id"], {**counts, "tools": ", ".join(names) or None, **means}
