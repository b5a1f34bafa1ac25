"""Joins traced conversations to their beginnings, which an earlier pass has stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from traitgraph.context import ContextTurn, in_order
from traitgraph.message import Message
from traitgraph.readers import ReadItem
from traitgraph.services.registry import is_service
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.selecting import PAGE
from traitgraph.store.watches import continued_messages
from traitgraph.transcript import transcript_of
from traitgraph_graph.store import Store


def joined_to_stored(items: Iterable[ReadItem], store: Store | None, watch: str | None) -> Iterator[ReadItem]:
    """Yield the input with the conversations, links and history that it would have if all had been read at once.

    That is for what a service sends, and for the files of a `watch`. Any other file is read whole anyway.
    """
    page: list[list[Message]] = []
    taken: set[str] = set()
    for item in items:
        is_traced = isinstance(item, Message) and "trace_id" in item.meta and not (item.record or item.is_exported)
        if store and isinstance(item, Message) and is_traced and (watch or is_service(item.source)):
            if not page or page[-1][0].conversation != item.conversation:
                if len(page) == PAGE:
                    yield from _joined(page, store, watch, taken)
                    page = []
                page.append([])
            page[-1].append(item)
        else:
            yield item
    yield from _joined(page, store, watch, taken) if store and page else ()


def _joined(
    conversations: Sequence[list[Message]], store: Store, watch: str | None, taken: set[str]
) -> Iterator[Message]:
    heads = [next((each for each in own if "subagent" not in each.meta), own[0]) for own in conversations]
    candidates = continued_messages(store, [each for each in heads if not each.follows], watch)
    earlier: dict[str, tuple[str, str]] = {}
    for head, own in zip(heads, conversations, strict=True):
        free = (each for each in candidates.get(head.id, ()) if each[0] not in taken)
        if found := next((each for each in free if all(each[0] != message.id for message in own)), None):
            taken.add(found[0])
            earlier[head.id] = found
    stored = evaluations_by_id(store, (id for id, _ in earlier.values()))
    for head, own in zip(heads, conversations, strict=True):
        id, name = earlier.get(head.id, ("", ""))
        yield from _going_on_from(stored[id].with_context(), name, head, own) if id in stored else own


def _going_on_from(last: Message, name: str, head: Message, messages: Sequence[Message]) -> Iterator[Message]:
    """Yield the messages as part of the conversation that ended with `last`, and with its turns for their history."""
    (turns, own), sent = transcript_of(last), in_order(head.context.before if head.context else None)
    replies = [turn for turn in sent if turn.kind == "assistant"]
    repeated = next((turn for turn in reversed(replies) if turn.text == last.content), None)
    start: ContextTurn | None = None
    for turn in turns[: own.stop] if repeated else turns:
        start = turn if turn.before is start else turn.retold(turn.text, start)
    rebuilt = {repeated.id if repeated else "": start}

    def with_history(latest: ContextTurn | None) -> ContextTurn | None:
        chain = in_order(latest)
        known = next((at for at in reversed(range(len(chain))) if chain[at].id in rebuilt), None)
        if known is None and (replies or not sent or chain[:1] != sent[:1]):
            # It brings a history of its own, which is not that of `last`.
            return latest
        before = start if known is None else rebuilt[chain[known].id]
        for turn in chain[0 if known is None else known + 1 :]:
            before = rebuilt[turn.id] = turn.retold(turn.text, before)
        return before

    for message in messages:
        context = message.context
        if context and last.context and "subagent" not in message.meta:
            context = replace(context, before=with_history(context.before))
        yield replace(
            message, conversation=name, context=context, follows=last.id if message is head else message.follows
        )
