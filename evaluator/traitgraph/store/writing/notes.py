"""Keeps the `Note` nodes in line with their sources: the judge's answers to `discover`, and what people wrote.

Those are judgments, which `redact` and `delete` reach already. So a note is never edited, only made again.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from traitgraph.judges.llm.numbered import numbered, turn_and_quote
from traitgraph.message import Message
from traitgraph.readers.values.storable import trimmed
from traitgraph.rubric.material import Material
from traitgraph.store.locations import PARTS_NUMBERED, read_branch_ends
from traitgraph.store.selecting import in_pages
from traitgraph.transcript import calls_by_result, tool_call_in, transcript_of
from traitgraph_graph.store import Store, Transaction

MOST_NOTES = 3
"""For one conversation."""
WHOSE = ("agent", "user", "tool")
_LONGEST_NOTE = 600
_CONVERSATIONS_AT_ONCE = 100


class StandingReading(NamedTuple):
    """The judge's answer on a conversation as it is now."""

    last: Message
    judgment: str
    prompt_hash: str
    answer: str


def what_a_reading_sees(last: Message) -> tuple[str, ...]:
    """Return the hashes of the context that the notes on a conversation rest on."""
    return Material.of(last).seen(sorted(("system", *PARTS_NUMBERED)))


def standing_readings(store: Store) -> Iterator[StandingReading]:
    """Yield the latest answer on each conversation that has not changed since."""
    for page in in_pages(store.stream("notes/readings"), _CONVERSATIONS_AT_ONCE):
        rows = {row["id"]: row for row in page if row["same_text"]}
        for last, _ in read_branch_ends(store, list(rows)):
            if tuple((row := rows[last.id])["seen"]) == what_a_reading_sees(last):
                yield StandingReading(last, row["judgment"], row["prompt_hash"], row["answer"])


def peoples_notes(store: Store) -> list[dict[str, Any]]:
    """Return what people wrote beside their labels and corrections, as rows for the statement that makes notes."""
    return [
        {"id": row["judgment"], "message": row["message"], "turn": None}
        | {"properties": {"text": row["text"][:_LONGEST_NOTE], "by": row["by"]}}
        for row in store.read("notes/peoples")
    ]


def sync_notes(store: Store) -> None:
    """Make the notes that are lacking, renew the others' words, and remove those whose source has gone."""
    notes = [note for reading in standing_readings(store) for note in _notes_in(reading)] + peoples_notes(store)
    for page in in_pages(notes):
        store.write("notes/put", notes=page)
    store.write("notes/prune", ids=[note["id"] for note in notes])


def sync_notes_if_any(store: Store) -> None:
    """Do `sync_notes` after a change to messages or labels, in a store where `discover` has been at work."""
    if store.read("notes/any")[0]["found"]:
        sync_notes(store)


def blank_notes(transaction: Transaction, ids: Sequence[str]) -> None:
    """Take the words out of the notes on these messages, until `sync_notes` has looked at them again."""
    transaction.write("notes/blank", ids=list(ids))


def count_dropped(reading: StandingReading) -> int:
    """Return how many of an answer's problems give no note, since their turn or their quote is not there."""
    return min(MOST_NOTES, len(_problems(reading.answer))) - len(list(_notes_in(reading)))


def _notes_in(reading: StandingReading) -> Iterator[dict[str, Any]]:
    """Yield a note for each problem whose turn exists and holds its quote, those that changed the outcome first."""
    turns = transcript_of(reading.last).turns
    texts, calls = numbered(turns, range(len(turns))).texts, calls_by_result(turns)
    problems = sorted(_problems(reading.answer), key=lambda each: each.get("changed_outcome") is not True)
    for rank, problem in enumerate(problems[:MOST_NOTES]):
        found, text = turn_and_quote(texts, problem), trimmed(problem.get("what"))
        if found and text:
            position, quote = found
            call = turns[calls.get(position - 1, position - 1)]
            properties = {
                "text": text[:_LONGEST_NOTE],
                "quote": quote,
                "position": position,
                "rank": rank,
                "tool": tool_call_in(call).tool if call.kind == "tool_call" else None,
                "whose": problem.get("whose") if problem.get("whose") in WHOSE else None,
                "changed_outcome": problem.get("changed_outcome") is True,
            }
            id, turn = f"{reading.judgment}.{rank}", turns[position - 1].id
            yield {"id": id, "message": reading.last.id, "turn": turn, "properties": properties}


def _problems(answer: str) -> list[Mapping[str, Any]]:
    try:
        return [each for each in json.loads(answer)["problems"] if isinstance(each, dict)]
    except (ValueError, KeyError, TypeError):
        return []
