"""Notices when a run keeps paying for calls that bring no score, whatever the cause."""

from collections import Counter
from dataclasses import dataclass, field

from traitgraph.judges.protocol import Answer, Assessed, Receipt, Request, Scored, Tier, WritingRequest

MOST_LOST_CALLS = 10
# When old failures have used up the count, new messages get this many calls to show that the judge works.
_CALLS_LEFT_FOR_NEW_MESSAGES = 3
_CALLS_FOR_A_MESSAGE: dict[Tier, int] = {"standard": 1, "deep": 2}
_LAST_RESORT: dict[Tier, str] = {
    "standard": "choose another --model",
    "deep": "choose another --model or --deep-model, or pass --tier standard",
}


def is_paid(receipt: Receipt) -> bool:
    """Say whether a call cost money, or may have, or took the time of a model that is free."""
    return bool(receipt.cost_usd or receipt.output_tokens or (receipt.cost_usd is None and receipt.model))


def is_fruitful(request: Request, answer: Answer) -> bool:
    """Say whether an answer is what its call was for. The deep tier's assessment is only half of that."""
    if isinstance(request, WritingRequest):
        return isinstance(answer, Assessed) and request.is_usable(answer.text)
    return isinstance(answer, Scored)


def why_stop(causes: Counter[str], tier: Tier) -> str:
    """Return the cause and the remedy for a run that stops after paid calls which were lost for these causes."""
    (cause, _), *others = causes.most_common()
    return (
        f"{causes.total()} paid calls in a row gave no score{', most often because' if others else ', because'} "
        f"{cause.rstrip('.')}. If that cannot be put right, {_LAST_RESORT[tier]}"
    )


@dataclass
class Losses:
    """One tier's paid calls since its last score. The throttle's lock guards it.

    Each tier has its own, or the standard tier's scores would hide a deep tier that never gives one.
    """

    tier: Tier
    open_messages: int = 0
    in_doubt: bool = True
    """Whether there has been no score yet, or none since the last loss."""
    skips_old_failures: str | None = None
    """Why messages that failed in an earlier run are passed over, while they are."""
    _causes: Counter[str] = field(default_factory=Counter)
    _calls_left: int = MOST_LOST_CALLS

    @property
    def has_room(self) -> bool:
        """Whether another message may start. In doubt, no more are open than could all be lost within the count."""
        at_stake = self.open_messages * _CALLS_FOR_A_MESSAGE[self.tier]
        return not (self.in_doubt and self.open_messages) or at_stake < self._calls_left

    def clear(self) -> None:
        """Start the count again, after a score."""
        self.in_doubt, self.skips_old_failures, self._calls_left = False, None, MOST_LOST_CALLS
        self._causes.clear()

    def add(self, calls: int, cause: str, *, failed_before: bool) -> str | None:
        """Count some lost calls, and return why the run must stop, if it must.

        Messages that always fail come first in every run, so they never stop it before it has tried the others.
        """
        self.in_doubt = True
        self._causes[cause] += calls
        self._calls_left -= calls
        if self._calls_left > 0:
            return None
        if not failed_before:
            return why_stop(self._causes, self.tier)
        self.skips_old_failures, self._calls_left = why_stop(self._causes, self.tier), _CALLS_LEFT_FOR_NEW_MESSAGES
        return None
