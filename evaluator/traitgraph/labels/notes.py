"""What a person writes on a turn while reading. It is kept as a judgment, so `redact` and `delete` reach it."""

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.queries.conversations import read_branch
from traitgraph.readers.values.storable import trimmed
from traitgraph.rubric.fingerprint import LABEL
from traitgraph.store.judgments import Judgment
from traitgraph.store.labels import folded
from traitgraph.store.runs import finish_run, start_run
from traitgraph.store.selecting import resolve
from traitgraph.store.writing.editor import Editor, edit
from traitgraph.store.writing.notes import LONGEST_NOTE, delete_turn_note, put_turn_note
from traitgraph_graph.store import Store

_COMMAND = "note"


def add_note(store: Store, rater: str, id: str, position: int, text: str) -> None:
    """Store a note on one turn of a message's conversation.

    It belongs to the first message from that turn on, so it stays in place when the conversation grows.
    """
    if not (words := trimmed(text)):
        raise InputError("the note is empty.")
    if len(words) > LONGEST_NOTE:
        raise InputError(f"a note takes {LONGEST_NOTE} characters, and this has {len(words):,}. Make two of it.")
    branch = read_branch(store, resolve(store, id))
    if not 1 <= position <= len(branch.turns):
        raise InputError(f"the conversation has {len(branch.turns):,} turns, so there is no number {position:,}.")
    message = next((each["id"] for at, each in branch.by_index.items() if at + 1 >= position), branch.end.message.id)
    run = _run_of(rater)
    judgment = Judgment(
        run=run, purpose="turn_note", judge=LABEL, text_hash="", wanted={}, rater=rater, note=words, turn=position
    )

    def add(editor: Editor) -> None:
        if message not in editor.nodes:
            raise InputError(f"the message {message[:10]} has been deleted.")
        editor.nodes[message].add_judgment(judgment)

    start_run(store, run, _COMMAND)
    finish_run(store, run, "finished")
    edit(store, [message], add, (), run)
    put_turn_note(store, judgment.id)


def remove_note(store: Store, rater: str, note: str) -> None:
    """Remove one of the rater's own notes on a turn."""
    if not delete_turn_note(store, _run_of(rater), note):
        raise InputError("there is no such note of yours. It may have been removed already.")


def _run_of(rater: str) -> str:
    """Return the one run that holds all of a rater's notes, so that the list of runs stays short."""
    return digest([_COMMAND, folded(rater)], 10)
