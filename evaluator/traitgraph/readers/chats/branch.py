"""A branch: all that a reply needs to know of the turns that lead to it."""

from dataclasses import dataclass, replace

from traitgraph.context import ContextTurn
from traitgraph.readers.chats.turns import Turn, within_limit
from traitgraph.readers.values import ids, storable

_EVIDENCE_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Branch:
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
    turns: ContextTurn | None = None
    latest: str | None = None
    """The id of the latest message, which is a reply or, under `--actions`, a turn that only calls tools."""
    latest_reply: str | None = None
    before_prompt: str | None = None
    """The id of the latest message before the prompt."""

    def asked(self, prompt: str | None) -> "Branch":
        """Return the branch with a new prompt, and no evidence yet."""
        return replace(
            self,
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
        return replace(self, evidence=evidence, evidence_left_out=left_out, has_just_replied=False)

    def with_context(self, turn: Turn) -> "Branch":
        """Return the branch with the whole turn added to its system prompt or to its chain of turns."""
        text = storable.trimmed(within_limit(turn.text))
        # A tool that printed nothing has still answered.
        if turn.role == "command" or (text is None and turn.role != "tool_result"):
            return self
        if turn.role == "system":
            return replace(self, system=within_limit("\n\n".join(filter(None, [self.system, text]))))
        return replace(self, turns=ContextTurn(turn.role, text or "", self.turns))

    def evidence_text(self) -> str | None:
        """Return the calls and results since the prompt as one text, which says how many were left out."""
        note = [f"[{self.evidence_left_out} earlier calls and results left out]"] if self.evidence_left_out else []
        return "\n".join([*note, *self.evidence]) or None
