"""From turns to messages: gives each reply its prompt, its evidence and the reply before it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, TypeAlias

from traitgraph.message import Message, MetaValue
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.reading import Reading

Role: TypeAlias = Literal["user", "assistant", "tool", "system", "command"]
"""A `command` is something that the user ran rather than said, such as a slash command."""

_EVIDENCE_ITEM_CHARACTERS = 600
_EVIDENCE_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Turn:
    """One thing said or done in a conversation, whichever format it came from."""

    role: Role
    text: str
    id: str | None = None
    """Set only where the source names its messages uniquely."""
    source_id: str | None = None
    agent: str | None = None
    time: datetime | None = None
    conversation: str | None = None
    meta: Mapping[str, MetaValue] = field(default_factory=dict)
    scores: Mapping[str, float] = field(default_factory=dict)


def tool_call(name: object, arguments: object) -> Turn:
    """Return the turn for a call to a tool, abridged for use as evidence."""
    parts = (storable.as_written(part) for part in (name, arguments) if part)
    return Turn("tool", _abridged(f"call: {' '.join(parts)}"))


def tool_result(output: object, *, failed: bool = False) -> Turn:
    """Return the turn for a tool's output or error, abridged for use as evidence."""
    text = "" if output is None else storable.as_written(output).strip()
    return Turn("tool", _abridged(f"{'error' if failed else 'result'}: {text}"))


def _abridged(text: str) -> str:
    # Both ends are kept: a command's output opens with what it is and closes with how it went.
    half = _EVIDENCE_ITEM_CHARACTERS // 2
    if len(text) <= 2 * half:
        return text
    return f"{text[:half]} [{len(text) - 2 * half:,} characters left out] {text[-half:]}"


@dataclass(frozen=True, slots=True)
class Branch:
    """All that a reply needs to know of the turns that lead to it. A fork is two turns added to the same branch."""

    history: str = ""
    prompt: str | None = None
    evidence: tuple[str, ...] = ()
    evidence_left_out: int = 0
    latest: str | None = None
    """The id of the latest reply."""
    before_prompt: str | None = None
    """The id of the latest reply before the prompt."""

    @property
    def answered(self) -> bool:
        """Whether there has been a reply since the prompt."""
        return self.latest != self.before_prompt

    def asked(self, prompt: str | None) -> "Branch":
        """Return the branch with a new prompt, and no evidence yet."""
        return Branch(self.history, prompt, latest=self.latest, before_prompt=self.latest)

    def with_evidence(self, text: str) -> "Branch":
        """Return the branch with one more call or result, dropping the oldest to stay within the limit."""
        evidence, left_out = (*self.evidence, text), self.evidence_left_out
        while sum(map(len, evidence)) + len(evidence) > _EVIDENCE_CHARACTERS:
            evidence, left_out = evidence[1:], left_out + 1
        return replace(self, evidence=evidence, evidence_left_out=left_out)

    def evidence_text(self) -> str | None:
        """Return the calls and results since the prompt as one text, which says how many were left out."""
        note = [f"[{self.evidence_left_out} earlier calls and results left out]"] if self.evidence_left_out else []
        return "\n".join([*note, *self.evidence]) or None


class Conversation:
    """Collects one conversation's turns, and makes a message of each reply."""

    def __init__(
        self,
        reading: Reading,
        *,
        name: str | None = None,
        agent: str | None = None,
        time: datetime | None = None,
        meta: Mapping[str, MetaValue] | None = None,
    ) -> None:
        self._reading, self._name, self._agent, self._time, self._meta = reading, name, agent, time, meta or {}
        self.root = self.tip = Branch(history=name or "")
        self._replies: list[tuple[Message, Branch]] = []

    def add(self, turn: Turn, after: Branch | None = None) -> Branch:
        """Add a turn at the end of a branch (by default, after the turn added last), and return the longer branch."""
        branch = after or self.tip
        text = storable.trimmed(turn.text)
        if text is not None:
            agent = (turn.agent or self._agent) if turn.role == "assistant" else None
            branch = replace(branch, history=ids.history_id(branch.history, turn.role, agent, text))
        if turn.role == "user":
            # A user's turn with no text, such as a picture, is still not answered by the words of the turn before.
            branch = branch.asked(text or (None if branch.answered else branch.prompt))
        elif turn.role == "command" and branch.answered:
            branch = branch.asked(None)
        elif turn.role == "tool" and text is not None:
            branch = branch.with_evidence(text)
        elif turn.role == "assistant" and text is not None:
            branch = replace(branch, latest=self._reply(turn, text, branch))
        self.tip = branch
        return branch

    def _reply(self, turn: Turn, text: str, branch: Branch) -> str:
        message_id = turn.id or branch.history
        # A conversation with no name takes one from its first reply, which stays the same as it grows.
        self._name = self._name or message_id[:16]
        follows = branch.before_prompt if self._reading.options.final_only else branch.latest
        message = Message(
            id=message_id,
            content=text,
            prompt=branch.prompt,
            evidence=branch.evidence_text(),
            agent=turn.agent or self._agent,
            source=self._reading.source,
            source_id=turn.source_id,
            conversation=turn.conversation or self._name,
            created_at=turn.time or self._time,
            follows=None if follows == message_id else follows,
            meta={**self._meta, **turn.meta},
            scores=turn.scores,
        )
        self._replies.append((message, branch))
        return message_id

    def take_messages(self) -> list[Message]:
        """Return the replies added since the last call.

        Call it between turns, when it is known which reply was the last.
        """
        replies, self._replies = self._replies, []
        if not self._reading.options.final_only:
            return [message for message, _ in replies]
        # At a fork, a reply can be continued on one branch and be the last of its turn on the other.
        continued = {branch.latest for message, branch in replies if branch.answered and branch.latest != message.id}
        continued -= {branch.before_prompt for _, branch in replies}
        return [message for message, _ in replies if message.id not in continued]
