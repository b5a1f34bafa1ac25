"""Keeps the `Note` nodes in line with their sources: the judge's answers to `discover`, and what people wrote.

Those are judgments, which `redact` and `delete` reach already. So a note is never edited, only made again.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from traitgraph.context import ContextTurn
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
LONGEST_NOTE = 600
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
    """Return what people wrote on turns, labels and corrections, as rows for the statement that makes notes."""
    return list(_notes_on_turns(store, None)) + [
        {"id": row["judgment"], "message": row["message"], "turn": None}
        | {"properties": {"text": row["text"][:LONGEST_NOTE], "by": row["by"]}}
        for row in store.read("notes/peoples")
    ]


def put_turn_note(store: Store, judgment: str) -> None:
    """Make the note of a judgment that a person has just written on a turn."""
    store.write("notes/put", notes=list(_notes_on_turns(store, judgment)))


def delete_turn_note(store: Store, run: str, id: str) -> bool:
    """Remove a note on a turn with its judgment, and say whether this run had it."""
    return bool(store.write("notes/delete_on_turn", run=run, id=id)[0]["deleted"])


def _notes_on_turns(store: Store, judgment: str | None) -> Iterator[dict[str, Any]]:
    for rows in in_pages(store.read("notes/on_turns", id=judgment), _CONVERSATIONS_AT_ONCE):
        ends = read_branch_ends(store, list({row["message"] for row in rows}))
        transcripts = {end.message.id: transcript_of(end.message).turns for end in ends if end.message.context}
        for row in rows:
            turns, position = transcripts.get(row["message"], []), row["position"]
            is_known = position <= len(turns)
            properties = {name: row[name] for name in ("text", "by", "position")}
            # As its rank, the time keeps it after the judge's notes and the earlier ones.
            properties |= {"rank": row["written_at"], "tool": _tool_at(turns, position) if is_known else None}
            turn = turns[position - 1].id if is_known else None
            yield {"id": row["judgment"], "message": row["message"], "turn": turn, "properties": properties}


def _tool_at(turns: Sequence[ContextTurn], position: int) -> str | None:
    """Return the tool that a turn calls or answers."""
    call = turns[calls_by_result(turns).get(position - 1, position - 1)]
    return tool_call_in(call).tool if call.kind == "tool_call" else None


def sync_notes(store: Store) -> dict[str, int]:
    """Make the notes that are lacking, renew the others' words, and remove those whose source has gone.

    Return, by the last message of each conversation that has been read, how many of its problems gave no note, since
    their turn or their quote is not there.
    """
    notes: list[dict[str, Any]] = []
    dropped: dict[str, int] = {}
    for reading in standing_readings(store):
        own = list(_notes_in(reading))
        notes += own
        dropped[reading.last.id] = min(MOST_NOTES, len(_problems(reading.answer))) - len(own)
    notes += peoples_notes(store)
    for page in in_pages(notes):
        store.write("notes/put", notes=page)
    store.write("notes/prune", ids=[note["id"] for note in notes])
    return dropped


def sync_notes_if_any(store: Store) -> None:
    """Do `sync_notes` after a change to messages or labels, in a store that has any."""
    if store.read("notes/any")[0]["found"]:
        sync_notes(store)


def blank_notes(transaction: Transaction, ids: Sequence[str]) -> None:
    """Take the words out of the notes on these messages, until `sync_notes` has looked at them again."""
    transaction.write("notes/blank", ids=list(ids))


def _notes_in(reading: StandingReading) -> Iterator[dict[str, Any]]:
    """Yield a note for each problem whose turn exists and holds its quote, those that changed the outcome first."""
    turns = transcript_of(reading.last).turns
    texts = numbered(turns, range(len(turns))).texts
    problems = sorted(_problems(reading.answer), key=lambda each: each.get("changed_outcome") is not True)
    for rank, problem in enumerate(problems[:MOST_NOTES]):
        found, text = turn_and_quote(texts, problem), trimmed(problem.get("what"))
        if found and text:
            position, quote = found
            properties = {
                "text": text[:LONGEST_NOTE],
                "quote": quote,
                "position": position,
                "rank": rank,
                "tool": _tool_at(turns, position),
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
