"""A branch: all that a reply needs to know of the turns that lead to it."""

from itertools import takewhile
from typing import NamedTuple

from traitgraph.context import ContextTurn, backwards
from traitgraph.readers.chats.turns import Turn, within_limit
from traitgraph.readers.values import ids, storable

_EVIDENCE_CHARACTERS = 4000
_MOST_OPEN_CALLS = 200


class _OpenCall(NamedTuple):
    """A call whose result has yet to come."""

    id: str | None
    tool: str | None
    depth: int


class Branch(NamedTuple):
    """A conversation up to some turn. A fork is two turns added to the same branch."""

    history: str = ""
    """A hash of the turns so far, from which ids are made."""
    prompt: str | None = None
    answered: bool = False
    """Whether there has been a reply since the prompt."""
    has_just_replied: bool = False
    """Whether nothing has come since the latest reply, so that no other is owed."""
    prompts: str = ""
    """A hash of what the user has said so far, from which the keys of trials are made."""
    evidence: tuple[str, ...] = ()
    evidence_left_out: int = 0
    system: str | None = None
    tool_definitions: str | None = None
    turns: ContextTurn | None = None
    open_calls: tuple[_OpenCall, ...] = ()
    latest: str | None = None
    """The id of the latest message, which is a reply or, under `--actions`, a turn that only calls tools."""
    latest_reply: str | None = None
    before_prompt: str | None = None
    """The id of the latest message before the prompt."""

    def asked(self, prompt: str | None) -> "Branch":
        """Return the branch with a new prompt, and no evidence yet."""
        return self._replace(
            prompt=prompt,
            prompts=ids.trial_key(self.prompts, prompt),
            answered=False,
            has_just_replied=False,
            evidence=(),
            evidence_left_out=0,
            before_prompt=self.latest,
        )

    def with_evidence(self, text: str) -> "Branch":
        """Return the branch with one more call or result, dropping the oldest to stay within the limit."""
        evidence, left_out = (*self.evidence, text), self.evidence_left_out
        while sum(map(len, evidence)) + len(evidence) > _EVIDENCE_CHARACTERS:
            evidence, left_out = evidence[1:], left_out + 1
        return self._replace(evidence=evidence, evidence_left_out=left_out, has_just_replied=False)

    def with_context(self, turn: Turn) -> "Branch":
        """Return the branch with the whole turn added to its system prompt or to its chain of turns."""
        text = storable.trimmed(within_limit(turn.text))
        # A tool that printed nothing has still answered.
        if turn.role == "command" or (text is None and turn.role != "tool_result"):
            return self
        if turn.role == "system":
            return self._replace(system=within_limit("\n\n".join(filter(None, [self.system, text]))))
        if turn.role == "tool_call":
            return self._with_call(turn, text or "")
        if turn.role == "tool_result" and (call := self._call_answered_by(turn)):
            return self._with_result(text or "", call)
        return self._replace(turns=ContextTurn(turn.role, text or "", self.turns))

    def _with_call(self, turn: Turn, text: str) -> "Branch":
        latest, still_open = ContextTurn("tool_call", text, self.turns, turn.tool), self.open_calls
        if not (self.turns and self.turns.kind == "tool_call"):
            # Only by an id of its own can a result be known to answer a call from before the latest ones.
            still_open = tuple(call for call in still_open if call.id not in (None, turn.call_id))
        open_calls = (*still_open[-_MOST_OPEN_CALLS:], _OpenCall(turn.call_id, turn.tool, latest.depth))
        return self._replace(turns=latest, open_calls=open_calls)

    def _call_answered_by(self, result: Turn) -> _OpenCall | None:
        by_id = (call for call in self.open_calls if call.id and call.id == result.call_id)
        by_tool = (call for call in self.open_calls if call.tool and call.tool == result.tool)
        return next(by_id, None) or next(by_tool, None)

    def _with_result(self, text: str, call: _OpenCall) -> "Branch":
        """Return the branch with a result, ahead of those to later calls: a judge can only go by their order."""

        def call_depth(turn: ContextTurn) -> int:
            return turn.depth - turn.turns_since_call if turn.turns_since_call else 0

        overtaken = list(takewhile(lambda turn: call_depth(turn) > call.depth, backwards(self.turns)))[::-1]
        latest = overtaken[0].before if overtaken else self.turns
        for said, depth in [(text, call.depth), *((turn.text, call_depth(turn)) for turn in overtaken)]:
            latest = ContextTurn("tool_result", said, latest, None, (latest.depth if latest else 0) + 1 - depth)
        evidence, place = self.evidence, max(0, len(self.evidence) - 1 - len(overtaken))
        evidence = (*evidence[:place], *evidence[-1:], *evidence[place:-1])
        open_calls = tuple(each for each in self.open_calls if each is not call)
        return self._replace(turns=latest, evidence=evidence, open_calls=open_calls)

    def evidence_text(self) -> str | None:
        """Return the calls and results since the prompt as one text, which says how many were left out."""
        note = [f"[{self.evidence_left_out} earlier calls and results left out]"] if self.evidence_left_out else []
        return "\n".join([*note, *self.evidence]) or None
