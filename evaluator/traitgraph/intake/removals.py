"""Fits an input to the store: what was redacted or deleted stays out, and no agent's rows overwrite another's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from traitgraph.context import tools_since_prompt
from traitgraph.deleted_replies import all_turns, marks_of, place_of, turns_before, turns_of, with_gaps
from traitgraph.intake.staging import StagedMessages
from traitgraph.message import Message, MissingReply
from traitgraph.readers import ReadItem
from traitgraph.readers.tables.export import as_reply_of
from traitgraph.redaction.stand_ins import MARK
from traitgraph.redactor import Redactor
from traitgraph.rubric.material import context_hashes
from traitgraph.store.selecting import in_pages
from traitgraph.store.writing.deleting import read_places
from traitgraph_graph.store import Store


def without_hidden_texts(items: Iterable[ReadItem], redactor: Redactor) -> Iterator[ReadItem]:
    """Yield the input without the texts that were redacted by hand."""
    for item in items:
        if isinstance(item, Message):
            yield redactor.already_cut(item)[0]
        else:
            yield redactor.gap(item) if isinstance(item, MissingReply) else item


def under_their_own_ids(items: Iterable[ReadItem], store: Store | None) -> Iterator[ReadItem]:
    """Yield the input, with each exported row whose `agent` has been edited as a new message of that agent."""
    # Few at a time, as each holds its whole conversation.
    for page in in_pages(items, 100):
        exported = [item.id for item in page if isinstance(item, Message) and item.is_exported]
        stored = read_places(store, exported) if store else {}
        for item in page:
            if isinstance(item, Message) and item.is_exported and item.agent and (place := stored.get(item.id)):
                item = item if place.agent in (None, item.agent) else as_reply_of(item.agent, item, item.source or "")
            yield item


def leave_out_deleted(staged: StagedMessages, deleted: Mapping[str, Sequence[str]]) -> None:
    """Take deleted replies out of an input, as messages and as context. `deleted` has their turns' hashes, by id."""
    if not deleted:
        return
    marks = {mark for each in deleted.values() for mark in each}
    places = {mark.partition(" ")[0] for mark in marks}
    # The hashes miss a reply that reads otherwise by now, as one does that was stored with a secret in it.
    in_the_input: dict[str, list[Message]] = defaultdict(list)

    def with_its_gaps(message: Message) -> Message:
        place = place_of(message)
        if place not in places and place not in in_the_input:
            return message
        turns, before = all_turns(message.context), turns_before(message)
        gone = [turn for turn, mark in zip(turns, marks_of(message, turns), strict=True) if mark in marks]
        gone += [turn for reply in in_the_input.get(place, ()) for turn in turns_of(reply, before)]
        return with_gaps(message, gone)

    for reply in staged.leave_out(deleted, with_its_gaps):
        in_the_input[place_of(reply)].append(reply)


def reconciled(new: Message, old: Message, redactor: Redactor, *, keep_secrets: bool) -> tuple[Message, Message]:
    """Return a message of the input and the stored one, with no difference left that is only a redaction.

    The stored one loses its secrets, unless they are to be kept. It never gets one back.
    """
    if not keep_secrets:
        old = redactor.already_cut(old)[0]
        return new, replace(old, evidence=new.evidence) if _cut_otherwise(new, old) else old
    if _holds_stand_ins(old) and not redactor.held_by(replace(old, evidence=None)):
        new = redactor.already_cut(new)[0]
    return replace(new, evidence=old.evidence) if _cut_otherwise(new, old) else new, old


def _cut_otherwise(new: Message, old: Message) -> bool:
    """Say whether two digests of the same redacted calls differ only in where they were cut, before or after that."""
    if not (new.evidence and old.evidence and new.context) or new.evidence == old.evidence:
        return False
    same = old.context is None or context_hashes(old.context).get("tools") == context_hashes(new.context).get("tools")
    return same and any(MARK in turn.text for turn in tools_since_prompt(new.context.before))


def _holds_stand_ins(message: Message) -> bool:
    context = message.context
    texts = [message.content, message.prompt, message.evidence, *message.meta.values()]
    texts += (
        [context.system, context.reference, context.tool_definitions, *(turn.text for turn in all_turns(context))]
        if context
        else []
    )
    return any(isinstance(text, str) and MARK in text for text in texts)
