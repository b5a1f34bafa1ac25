"""Puts a marked gap where a deleted reply stood among the turns that other messages come after."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from traitgraph.context import Context, ContextTurn, in_order
from traitgraph.hashing import digest
from traitgraph.message import Message, MetaValue
from traitgraph.redaction.by_hand import spellings
from traitgraph.redaction.pieces import replaced, without_pieces

GAP = "[deleted]"
"""What a judge and a reader are shown instead. Stored hashes rest on it."""

ENDING_GAP = ContextTurn("assistant", GAP)


def turns_of(reply: Message, turns: Sequence[ContextTurn]) -> list[ContextTurn]:
    """Return those of a later message's turns that hold this reply, or the calls that it consists of.

    They go by their place as well as their text, since an agent may say the same thing twice.
    """
    start = reply.context.before.depth if reply.context and reply.context.before else 0
    # A table's row has its prompt between its history and itself, and results may come between calls.
    said = [turn for turn in turns[start : start + 2] if turn.kind == "assistant" and turn.text == reply.content]
    nearby = turns[start : start + 2 * (reply.content.count("\n") + 1)]
    is_a_call = bool(nearby) and nearby[0].kind == "tool_call" and reply.content.startswith(nearby[0].text)
    return said[:1] or [
        turn for turn in nearby if is_a_call and turn.kind == "tool_call" and turn.text in reply.content
    ]


def own_turns(reply: Message) -> list[ContextTurn]:
    """Return the turn that a reply becomes for the messages after it: in a chat, and after its prompt in a table."""
    before = reply.context.before if reply.context else None
    after_prompt = ContextTurn("user", reply.prompt or "", before)
    return [ContextTurn("assistant", reply.content, each) for each in (before, after_prompt)]


def with_gaps(message: Message, gone: Collection[ContextTurn]) -> Message:
    """Return the message with a gap for each of these turns of its context, in its prompt, evidence and columns too."""
    if not (gone and message.context):
        return message
    ids, texts = {turn.id for turn in gone}, {turn.text: GAP for turn in gone}
    calls = {turn.text: GAP for turn in gone if turn.kind == "tool_call"}

    def chain(latest: ContextTurn | None) -> ContextTurn | None:
        rebuilt, has_gap = None, False
        for turn in in_order(latest):
            has_gap = has_gap or turn.id in ids
            rebuilt = turn.retold(GAP if turn.id in ids else turn.text, rebuilt) if has_gap else turn
        return rebuilt

    def column(value: MetaValue) -> MetaValue:
        """Return a value, with the gaps if it is the column that the history was read from."""
        is_history = isinstance(value, str) and all(any(each in value for each in spellings(text)) for text in opening)
        return replaced(str(value), {each: GAP for text in texts for each in spellings(text)}) if is_history else value

    opening = [turn.text for turn in all_turns(message.context) if not turn.is_tool and turn.text != GAP][:2]
    context = replace(message.context, before=chain(message.context.before), after=chain(message.context.after))
    return replace(
        message,
        context=context,
        meta={name: column(value) for name, value in message.meta.items()} if opening else message.meta,
        prompt=texts.get(message.prompt or "", message.prompt),
        evidence=message.evidence and replaced(without_pieces(message.evidence, calls), calls),
    )


def turns_before(message: Message) -> list[ContextTurn]:
    """Return the turns before a message, oldest first."""
    return in_order(message.context.before) if message.context else []


def all_turns(context: Context | None) -> list[ContextTurn]:
    """Return the turns before a message, and then those after it."""
    return [*in_order(context.before), *in_order(context.after)] if context else []


def place_of(message: Message) -> str:
    """Return a hash of where a message stands: its agent's conversation, or itself if it has none."""
    return digest([message.agent, message.conversation] if message.conversation else message.id)


def marks_of(message: Message, turns: Iterable[ContextTurn]) -> list[str]:
    """Return the hashes by which these turns of a message's context are known when its file is read again."""
    return [f"{place_of(message)} {digest([turn.depth, turn.text])}" for turn in turns]
