"""`redact`: takes secrets, or texts that the user names, out of all that is stored.

It outdates no score, as nobody would clean a store if that meant paying again. An answer that is on its way, as in a
batch, keeps its scores and loses its explanations and quotes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from traitgraph.dispatch.spool import rewrite_answers
from traitgraph.errors import InputError
from traitgraph.redaction.by_hand import HiddenText, hidden
from traitgraph.redaction.stand_ins import MARK
from traitgraph.redactor import Redactor
from traitgraph.scoring.context import RunContext
from traitgraph.selection import EVERYTHING
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import read_catalog
from traitgraph.store.gaps import change_gaps, read_gaps
from traitgraph.store.leases import announce_change
from traitgraph.store.notes import edit_mode, read_about, read_modes, remember_about
from traitgraph.store.replays import redact_replays
from traitgraph.store.selecting import pages
from traitgraph.store.writing.conversations import settle_conversations
from traitgraph.store.writing.notes import sync_notes_if_any
from traitgraph.store.writing.redacting import (
    find_redactions,
    hidden_texts,
    places_left_alone,
    redact_stored,
    redacted_words,
    remember_hidden,
)
from traitgraph_graph.store import Store

_SHORTEST_TEXT = 3


@dataclass(kw_only=True)
class Redaction:
    """What `redact` has changed, or would change."""

    messages: int = 0
    """Those that held any of it: in their texts, columns or context, or in what was said about them. Gaps and
    replayed turns count too."""
    redacted: int = 0
    """The distinct secrets, or texts that were named, in those messages."""
    left_in: Sequence[str] = ()
    """The kinds of name or wording that hold one of the texts. Scores and filters depend on those, so they stay."""


def redact(store: Store, context: RunContext, texts: Sequence[str], *, dry_run: bool) -> Redaction:
    """Replace these texts, or with none all secrets, wherever the store holds them. No id or score changes."""
    known = hidden_texts(store)
    new = _hidden(texts, known)
    redactor, reader = Redactor([*known, *new], all_secrets=not texts), SignalReader(context.settings.filler_phrases)
    result, catalog = Redaction(left_in=places_left_alone(store, texts)), read_catalog(store)
    if not dry_run:
        # First, so that an ingest from now on brings none of them, and a redaction that is cut short can be repeated.
        remember_hidden(store, new)
    task, done, removed = "Searching" if dry_run else "Redacting", 0, dict[str, str]()
    for ids in pages(store, EVERYTHING):
        found = list(find_redactions(store, ids, redactor))
        if found and not dry_run:
            found = redact_stored(
                store, [each.old.id for each in found], redactor, reader.measure, catalog.derivations()
            )
            announce_change(store, [each.old.id for each in found])
        result.messages += len(found)
        removed |= {text: stand_in for each in found for text, stand_in in each.removed.items()}
        done += len(ids)
        context.on_progress(task, done, None)
    context.on_progress(task, done, done)
    gaps = [(redactor.gap(gap), held) for gap in read_gaps(store) if (held := redactor.held_by(gap))]
    result.messages += len(gaps)
    removed |= {text: stand_in for _, held in gaps for text, stand_in in held.items()}
    # One text may be spelled in several ways, but has one stand-in. Passwords all share theirs.
    distinct = {text if stand_in == MARK else stand_in for text, stand_in in removed.items()}
    result.redacted = sum(not texts or each.startswith(f"[{MARK}-") for each in distinct)

    def without_them(answer: dict[str, Any]) -> dict[str, Any]:
        judgment = answer["judgment"]
        return answer | {"judgment": judgment and judgment | redacted_words(judgment, redactor, removed)}

    result.messages += redact_replays(
        store,
        partial(redactor.words, removed=removed),
        partial(redacted_words, redactor=redactor, removed=removed),
        dry_run=dry_run,
    )
    if not dry_run:
        settle_conversations(store, context.on_progress)
        sync_notes_if_any(store)
        remember_about(store, redactor.words(read_about(store), removed))
        for mode in read_modes(store):
            edit_mode(store, mode.name, question=redactor.words(mode.question, removed))
        change_gaps(store, (gap for gap, _ in gaps))
        rewrite_answers(context.connection.home.spool_folder(catalog).parent, without_them)
    return result


def _hidden(texts: Iterable[str], known: Sequence[HiddenText]) -> list[HiddenText]:
    """Return the spellings of the texts, numbered after those that the store knows."""
    spellings: list[HiddenText] = []
    for number, text in enumerate(dict.fromkeys(texts), max((each.number for each in known), default=0) + 1):
        if len(text.strip()) < _SHORTEST_TEXT or text in f"[{MARK}-":
            raise InputError(f'"{text}" is too short to be told from other text, so nothing was redacted.')
        spellings += hidden(text, number)
    return spellings
