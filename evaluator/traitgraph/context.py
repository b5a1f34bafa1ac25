"""What surrounds a message in its conversation: the system prompt, the turns before it and those after it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple, TypeAlias

from traitgraph.hashing import digest

TurnKind: TypeAlias = Literal["user", "assistant", "tool_call", "tool_result"]


@dataclass(frozen=True, slots=True)
class ContextTurn:
    """One turn, whole. Turns form a chain, so that a conversation is held once however many messages point into it."""

    kind: TurnKind
    text: str
    before: "ContextTurn | None" = field(default=None, compare=False, repr=False)
    tool: str | None = field(default=None, compare=False, repr=False)
    """Of a call: the tool's name, where the source gave it apart from the text."""
    turns_since_call: int | None = field(default=None, compare=False, repr=False)
    """Of a result: how far back its call is, where the source said which call it answers."""
    id: str = field(init=False, repr=False)
    """A hash of this turn and all before it. Stores depend on it and on the two hashes below."""
    depth: int = field(init=False, compare=False, repr=False)
    """The number of turns in the chain, this one included."""
    text_hash: str = field(init=False, compare=False, repr=False)
    """Of what the user and the agent have said so far. Empty while there is nothing, like the next."""
    recent_tools_hash: str = field(init=False, compare=False, repr=False)
    """A hash of the tool calls and results since the user last spoke."""

    def __post_init__(self) -> None:
        before, id = self.before, turn_id(self.before.id if self.before else None, self.kind, self.text)
        said, recent = (before.text_hash, before.recent_tools_hash) if before else ("", "")
        if self.is_tool:
            recent = digest([recent, self.kind, self.text])
        else:
            said, recent = digest([said, self.kind, self.text]), "" if self.kind == "user" else recent
        object.__setattr__(self, "id", id)
        object.__setattr__(self, "depth", before.depth + 1 if before else 1)
        object.__setattr__(self, "text_hash", said)
        object.__setattr__(self, "recent_tools_hash", recent)

    @property
    def is_tool(self) -> bool:
        """Whether this is a tool's call or its result."""
        return self.kind in ("tool_call", "tool_result")

    @property
    def record(self) -> "TurnRecord":
        before = self.before.id if self.before else None
        return TurnRecord(self.id, before, self.kind, self.text, self.tool, self.turns_since_call)

    def retold(self, text: str, before: "ContextTurn | None") -> "ContextTurn":
        """Return this turn with another text, or in another chain."""
        tool = self.tool if self.tool and text.startswith(self.tool) else None
        return ContextTurn(self.kind, text, before, tool, self.turns_since_call)


def turn_id(before: str | None, kind: TurnKind, text: str) -> str:
    """Return the id of a turn that follows the one with the id `before`."""
    return digest([before, kind, text], 32)


class TurnRecord(NamedTuple):
    """A turn as it is kept in a table or a graph, where it names the one before it."""

    id: str
    before: str | None
    kind: TurnKind
    text: str
    tool: str | None = None
    turns_since_call: int | None = None


def chained(records: Iterable[TurnRecord]) -> dict[str, ContextTurn]:
    """Join records, which may come in any order, into chains, and return each turn by its record's id."""
    by_id = {record.id: record for record in records}
    turns: dict[str, ContextTurn] = {}
    for id in by_id:
        waiting: list[TurnRecord] = []
        at: str | None = id
        while at in by_id and at not in turns:
            waiting.append(by_id[at])
            at = by_id[at].before
        for record in reversed(waiting):
            before = turns.get(record.before or "")
            turns[record.id] = ContextTurn(record.kind, record.text, before, record.tool, record.turns_since_call)
    return turns


def backwards(latest: ContextTurn | None) -> Iterator[ContextTurn]:
    """Yield a chain's turns from the latest to the first."""
    while latest:
        yield latest
        latest = latest.before


def in_order(latest: ContextTurn | None) -> list[ContextTurn]:
    """Return a chain's turns from the first to the latest."""
    return list(backwards(latest))[::-1]


def tools_since_prompt(latest: ContextTurn | None) -> list[ContextTurn]:
    """Return, in order, the calls and results in a chain since the user last spoke."""
    since_prompt = takewhile(lambda turn: turn.kind != "user", backwards(latest))
    return [turn for turn in since_prompt if turn.is_tool][::-1]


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
    tool_definitions: str | None = None
    """The tools that the agent was offered, as the source's own JSON list. No judge is shown them."""
