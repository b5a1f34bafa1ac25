"""Lays a conversation out for a person to read: each turn once, in order."""

from collections.abc import Sequence
from itertools import takewhile

from traitgraph.context import Context, ContextTurn, backwards
from traitgraph.judges.shown import ShownTurn
from traitgraph.labels.sheets import fitted
from traitgraph.store.reading.threads import ThreadMessage


def add_prompt(turns: list[ShownTurn], prompt: str | None) -> None:
    """Put a message's prompt among the turns before it, ahead of the last tool calls, unless it is there already."""
    asked = next((turn.text.strip() for turn in reversed(turns) if turn.kind == "user"), None)
    if prompt and not (asked and (prompt.endswith(asked) or prompt in asked)):
        calls = sum(1 for _ in takewhile(lambda turn: turn.kind.startswith("tool"), reversed(turns)))
        turns.insert(len(turns) - calls, ShownTurn("user", prompt))


def lay_out(thread: Sequence[ThreadMessage], contexts: Sequence[Context]) -> tuple[list[ShownTurn], dict[int, str]]:
    """Return all the turns of some messages that follow each other, and the messages' ids by their places."""
    turns: list[ShownTurn] = []
    ids: dict[int, str] = {}
    if thread[0].follows and not contexts[0].before:
        turns.append(ShownTurn("gap", "The conversation starts earlier."))
    previous = None
    for message, context in zip(thread, contexts, strict=True):
        turns += _since(previous, context.before)
        add_prompt(turns, message.prompt)
        ids[len(turns)], previous = message.id, message
        turns.append(ShownTurn("assistant", fitted(message.content)))
    turns += (
        [ShownTurn("gap", "The conversation goes on.")] if thread[-1].followed else _since(None, contexts[-1].after)
    )
    return turns, ids


def _since(previous: ThreadMessage | None, latest: ContextTurn | None) -> list[ShownTurn]:
    """Return the turns of a chain that come after the previous message."""
    known = previous.turns_before if previous else 0
    chain = list(takewhile(lambda turn: turn.depth > known, backwards(latest)))[::-1]
    if previous and chain:
        # The chain holds the previous message too: first, unless a table's history repeats its prompt.
        same = (
            at + 1 for at, turn in enumerate(chain) if turn.kind != "user" and turn.text.strip() == previous.content
        )
        chain = chain[next(same, int(chain[0].kind == "assistant")) :]
    return [ShownTurn(turn.kind, fitted(turn.text)) for turn in chain]
