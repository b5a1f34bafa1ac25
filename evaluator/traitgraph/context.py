"""What surrounds a message in its conversation: the system prompt, the turns before it and those after it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from traitgraph.hashing import digest

TurnKind: TypeAlias = Literal["user", "assistant", "tool_call", "tool_result"]


@dataclass(frozen=True, slots=True)
class ContextTurn:
    """One turn, whole. Turns form a chain, so that a conversation is held once however many messages point into it."""

    kind: TurnKind
    text: str
    before: "ContextTurn | None" = field(default=None, compare=False, repr=False)
    id: str = field(init=False, repr=False)
    """A hash of this turn and all before it. Stores depend on it and on the three hashes below."""
    depth: int = field(init=False, compare=False, repr=False)
    """The number of turns in the chain, this one included."""
    text_hash: str = field(init=False, compare=False, repr=False)
    """Of what the user and the agent have said so far. Empty while there is nothing, like the next two."""
    recent_tools_hash: str = field(init=False, compare=False, repr=False)
    """Of the tool calls and results since the user last spoke."""
    all_tools_hash: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        before, own = self.before, digest([self.kind, self.text], 32)
        said, recent, tools = (
            (before.text_hash, before.recent_tools_hash, before.all_tools_hash) if before else ("",) * 3
        )
        if self.is_tool:
            recent, tools = digest([recent, own]), digest([tools, own])
        else:
            said, recent = digest([said, own]), "" if self.kind == "user" else recent
        derived = {
            "id": digest([before and before.id, own], 32),
            "depth": before.depth + 1 if before else 1,
            "text_hash": said,
            "recent_tools_hash": recent,
            "all_tools_hash": tools,
        }
        for name, value in derived.items():
            object.__setattr__(self, name, value)

    @property
    def is_tool(self) -> bool:
        """Whether this is a tool's call or its result."""
        return self.kind in ("tool_call", "tool_result")


def backwards(latest: ContextTurn | None) -> Iterator[ContextTurn]:
    """Yield a chain's turns from the latest to the first."""
    while latest:
        yield latest
        latest = latest.before


def in_order(latest: ContextTurn | None) -> list[ContextTurn]:
    """Return a chain's turns from the first to the latest."""
    return list(backwards(latest))[::-1]


@dataclass(frozen=True, kw_only=True, slots=True)
class Context:
    """A message's context. An empty one says that there was none, which is not the same as its being unknown."""

    system: str | None = None
    """All the system and developer prompts before the message."""
    before: ContextTurn | None = None
    """The turn just before the message. Its chain holds the prompt too, unless the message is a table's row."""
    after: ContextTurn | None = None
    """For the last message of a branch: the latest of the turns that follow it, in a chain of their own."""
    reference: str | None = None
    """The answer that was expected."""
