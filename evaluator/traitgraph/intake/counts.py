"""The count of what was read, and the filters on it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from traitgraph.context import in_order
from traitgraph.errors import InputError
from traitgraph.message import Message, MissingReply
from traitgraph.readers import FileRead, ReadItem, Rejected
from traitgraph.readers.values.absent_agent import noting_absent_agent
from traitgraph.selection import Selection

_PREVIEW = 3
_TURNS_PREVIEWED = 60
_DAWN = datetime.min.replace(tzinfo=UTC)
_REJECTIONS_KEPT = 1000


@dataclass(kw_only=True)
class Intake:
    """What was read from the user's files, and how much of it is new to the store."""

    read: int = 0
    new: int = 0
    known: int = 0
    """Already in the store, or met before in the input."""
    updated: int = 0
    """Known messages that came with more text than before. Their scores go stale."""
    with_new_context: int = 0
    """Known messages that came with new or other context. Only the scores that see it go stale."""
    other_text: int = 0
    """Known messages that came with another text that is no longer. The stored text stays."""
    clashing: int = 0
    """Known messages that contradict what another source has said of them. They change nothing."""
    clashes: tuple[str, ...] = ()
    """The first few of those contradictions, each as a column and its two sources."""
    deleted: int = 0
    """Replies that are left out, and not counted as read, because they were deleted from a stored conversation."""
    replaced: int = 0
    """Known messages whose text was replaced."""
    outdated: int = 0
    """The scores that went stale through changes to known messages."""
    imported: int = 0
    """The scores that came with the input."""
    not_taken: int = 0
    """Scores in the input that differ from the stored ones, and may not replace them."""
    redacted: int = 0
    """The secrets that were replaced as the files were read."""
    gaps: int = 0
    """The empty replies and crashed trials. They are not counted as read."""
    rejected: int = 0
    rejections: list[Rejected] = field(default_factory=list)
    """The first thousand."""
    files: list[FileRead] = field(default_factory=list)
    preview: list[Message] = field(default_factory=list)
    preview_turns: list[tuple[str, str]] = field(default_factory=list)
    """The first conversation as it was understood: each turn's speaker and text. A long one has only its start."""
    waiting_traces: int = 0
    """Recent traces that are not read yet, as some of their spans have not arrived."""
    vanished: int = 0
    """Stored messages that came from one of these files, and that it no longer gives."""
    vanished_ids: list[str] = field(default_factory=list)
    """The first thousand."""


def count_read(intake: Intake, item: ReadItem) -> None:
    """Add a message, a gap, a rejection or a file's end to the count."""
    if isinstance(item, FileRead):
        intake.files.append(item)
        intake.redacted += item.redacted
    elif isinstance(item, Rejected):
        intake.rejected += 1
        if intake.rejected <= _REJECTIONS_KEPT:
            intake.rejections.append(item)
    elif isinstance(item, MissingReply):
        intake.gaps += 1
    else:
        intake.read += 1
        if intake.read <= _PREVIEW:
            intake.preview.append(replace(item, context=None))
        if item.conversation == intake.preview[0].conversation and len(intake.preview_turns) < _TURNS_PREVIEWED:
            intake.preview_turns = _turns_up_to(item, intake.preview_turns)


def _turns_up_to(message: Message, so_far: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the speakers and texts of a message's conversation. `so_far` names the earlier agents."""
    context = message.context
    if not (context and context.before and message.conversation):
        return so_far
    agents = {text: speaker for speaker, text in so_far if speaker.startswith("assistant")}
    before, after = (
        [(agents.get(turn.text, turn.kind) if turn.kind == "assistant" else turn.kind, turn.text) for turn in turns]
        for turns in (in_order(context.before), in_order(context.after))
    )
    own = (f"assistant ({message.agent})" if message.agent else "assistant", message.content)
    return [*[("system", context.system or "")] * bool(context.system), *before, own, *after][:_TURNS_PREVIEWED]


def filtered(items: Iterable[ReadItem], selection: Selection) -> Iterator[ReadItem]:
    """Yield the input without the messages and gaps that the filters leave out. Only messages count to the limit."""
    if selection.where:
        raise InputError("a Cypher condition selects stored messages, so it cannot filter a file.")
    since, left = selection.since_utc, selection.limit
    for item in items if selection.agent is None else noting_absent_agent(items, selection.agent):
        if not isinstance(item, Message | MissingReply):
            yield item
        elif left != 0 and selection.agent in (None, item.agent) and (not since or since <= (item.created_at or _DAWN)):
            left = left and left - isinstance(item, Message)
            yield item
