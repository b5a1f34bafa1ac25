"""All the calls that one message needs: retries, escalation, and the deep tier's two steps."""

import logging
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from traitgraph.dispatch.throttle import Throttle
from traitgraph.judges.capabilities import Priced
from traitgraph.judges.checking import checked
from traitgraph.judges.protocol import Answer, Failed, Judge, Request, Unavailable
from traitgraph.judges.routing import Router

log = logging.getLogger("traitgraph")

_ATTEMPTS = {"retry": 5, "slow down": 12, "skip": 1, "stop": 1}
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 8.0


@dataclass(frozen=True, slots=True)
class Exchange:
    """One call and its checked answer."""

    request: Request
    answer: Answer
    last: bool
    """Whether this is the last word on the message: no further call follows it."""


class RetryingCaller:
    """Asks a judge about one message until there is a last word on it."""

    def __init__(
        self, judge: Judge, router: Router, throttle: Throttle, still_wanted: Callable[[Request], bool]
    ) -> None:
        self._still_wanted = still_wanted
        self.judge = judge
        self.router = router
        self.throttle = throttle
        self._priced = judge if isinstance(judge, Priced) and throttle.budget.cap is not None else None
        self._told: set[str] = set()

    def ask(self, request: Request, *, failed_before: bool = False) -> Iterator[Exchange]:
        """Yield each answer as it comes. Ends early when the throttle has stopped, or none is wanted any more."""
        resent = False
        while answer := self._persist(request, failed_before):
            following = self.router.after(request, answer)
            if isinstance(answer, Failed) and answer.resend and not resent:
                following, resent = request, True
            yield Exchange(request, answer, last=following is None)
            if following is None:
                return
            request = following

    def _persist(self, request: Request, failed_before: bool) -> Answer | None:
        attempt = 0
        while isinstance(answer := self._call(request), Unavailable):
            attempt += 1
            if self.throttle.stopped:
                return None
            if attempt >= _ATTEMPTS[answer.remedy]:
                self.throttle.give_up_on_one(answer, failed_before=failed_before)
                break
            if answer.cause not in self._told:
                self._told.add(answer.cause)
                log.warning("Trying again: %s.", answer.cause.rstrip("."))
            backoff = min(_LONGEST_WAIT, _FIRST_WAIT * 2 ** (attempt - 1)) * random.uniform(0.75, 1)
            self.throttle.sleep(backoff if answer.wait is None else answer.wait)
        return answer

    def _call(self, request: Request) -> Answer | None:
        ceiling = self._priced and self._priced.ceiling(request)
        ticket = self.throttle.enter(f"{id(request.rubric)} {request.wants_assessment}", ceiling or 0.0)
        if ticket is None:
            return None
        if not self._still_wanted(request):
            self.throttle.hand_back(ticket)
            return None
        try:
            answer = checked(self.judge.judge(request), request)
        except Exception as error:  # noqa: BLE001 - a judge may be the user's own code, and other answers are in flight
            answer = Unavailable(cause=f"the judge raised {error!r}", remedy="skip", maybe_billed=True)
        if isinstance(answer, Unavailable):
            self.throttle.leave(ticket, None if answer.maybe_billed else 0.0, answer)
            return replace(answer, cause=answer.cause.encode(errors="replace").decode())
        self.throttle.leave(ticket, answer.receipt.cost_usd, None)
        return answer
