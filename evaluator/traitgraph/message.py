"""A message, which is one thing that an agent said, and a gap, where it said nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, Self, TypeAlias

from traitgraph.context import Context
from traitgraph.hashing import digest

MetaValue: TypeAlias = str | int | float | bool
GapCause: TypeAlias = Literal["empty", "error"]
"""A reply is `empty` if it has no visible text, as when it is only thinking. An `error` is a crash or a failed call."""


@dataclass(frozen=True, kw_only=True, slots=True)
class ExportedScore:
    """What an export says of how one of its scores came to be."""

    fingerprint: str | None = None
    explanation: str | None = None
    rater: str | None = None


class RecordKey(NamedTuple):
    """Names the row or the conversation of a file that a message was read from."""

    file: int
    name: str
    has_id: bool
    """Whether the file gives it an id, so that an equal one is a repeat of it and not a second occurrence."""


# With slots it would be pickled in Python, and an ingest pickles each message several times.
@dataclass(frozen=True, kw_only=True)
class Message:
    """One thing that an agent said, with what is known about it.

    Readers hand over only what Neo4j can hold: no lone surrogate, no NaN, no integer beyond 64 bits.
    """

    id: str
    content: str
    prompt: str | None = None
    evidence: str | None = None
    """A bounded digest of the tool calls and results that came before the message."""
    context: Context | None = None
    """`None` when it is not known, as for a message that was stored in format 1."""
    agent: str | None = None
    source: str | None = None
    source_id: str | None = None
    conversation: str | None = None
    case: str | None = None
    """The task that was set, of which its conversation is one trial."""
    created_at: datetime | None = None
    follows: str | None = None
    """The id of the message before this one in its conversation."""
    repeats: str | None = None
    """For a further occurrence of a message, the id that the first has."""
    record: RecordKey | None = field(default=None, compare=False, repr=False)
    """Only a message that was just read has one, and only if its source does not name each message uniquely."""
    meta: Mapping[str, MetaValue] = field(default_factory=dict)
    """Other columns, by name, without the `meta_` prefix."""
    scores: Mapping[str, float | str] = field(default_factory=dict)
    """Scores that came with the file, by trait."""
    screened: frozenset[str] = frozenset()
    """Those of `scores` that the file marks as made by the offline screen."""
    is_exported: bool = field(default=False, compare=False, repr=False)
    """Whether it was just read from an export, whose rows bring their ids whatever else is edited."""
    sample_part: str | None = field(default=None, compare=False, repr=False)
    """How it was sampled in the store that exported it."""
    trial_key: str | None = field(default=None, compare=False, repr=False)
    """The key that a gap in this message's place would have. Only a message that was just read has one."""
    exported_scores: Mapping[str, ExportedScore] = field(default_factory=dict, compare=False, repr=False)
    """By trait, where the message comes from an export."""

    def with_context(self, context: Context | None) -> "Message":
        """Return the message with another context, in a tenth of the time that `replace` takes."""
        copy = object.__new__(Message)
        vars(copy).update(vars(self), context=context)
        return copy

    @property
    def text_hash(self) -> str:
        """A hash of the message's three texts."""
        return digest([self.content, self.prompt, self.evidence])


@dataclass(frozen=True, kw_only=True, slots=True)
class MissingReply:
    """A gap, where a reply should be: an empty reply, or a trial that crashed. Other fields are as in a `Message`."""

    id: str
    """The same each time the file is read, and different for each gap in it."""
    key: str
    """Names the trial, whichever agent ran it. A later reply to it has this as its `trial_key`."""
    cause: GapCause
    agent: str | None = None
    source: str | None = None
    source_id: str | None = None
    prompt: str | None = None
    conversation: str | None = None
    case: str | None = None
    created_at: datetime | None = None
    meta: Mapping[str, MetaValue] = field(default_factory=dict)
    """With the start of the error's text under `error`, if the file gives one."""

    @classmethod
    def in_place_of(cls, blank: Message, *, id: str, cause: GapCause) -> Self:
        """Return the gap that stands where this message would, had it a text."""
        return cls(
            id=id,
            key=blank.trial_key or blank.id,
            cause=cause,
            agent=blank.agent,
            source=blank.source,
            source_id=blank.source_id,
            prompt=blank.prompt,
            conversation=blank.conversation,
            case=blank.case,
            created_at=blank.created_at,
            meta=blank.meta,
        )


def anonymous(message: Message) -> Message:
    """Return the message with only what a judge may be given: nothing that says who wrote it, or when."""
    return Message(
        id=message.id,
        content=message.content,
        prompt=message.prompt,
        evidence=message.evidence,
        context=message.context,
        meta=message.meta,
    )
