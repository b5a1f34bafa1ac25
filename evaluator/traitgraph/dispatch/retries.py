"""All the calls that one message needs: retries, escalation, and the deep tier's two steps."""

import logging
import random
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace

from traitgraph.dispatch.losses import is_fruitful, is_paid
from traitgraph.dispatch.throttle import Throttle
from traitgraph.judges.capabilities import Priced
from traitgraph.judges.checking import checked
from traitgraph.judges.protocol import Answer, Assessed, Failed, Judge, Receipt, Request, Unavailable
from traitgraph.judges.routing import Router

log = logging.getLogger("traitgraph")

_ATTEMPTS = {"retry": 5, "slow down": 12, "skip": 1, "stop": 1}
_MOST_RESENDS = 2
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
        following: Request | None = request
        while following:
            with self.throttle.opening(following.tier, failed_before=failed_before) as is_asked:
                following = (yield from self._ask_on_one_tier(following, failed_before)) if is_asked else None

    def _ask_on_one_tier(self, request: Request, failed_before: bool) -> Generator[Exchange, None, Request | None]:
        """Yield the answers of the request's tier, count what they were worth, and return the next tier's request."""
        resent_for: set[str] = set()
        paid_calls = 0
        while answer := self._persist(request, failed_before):
            following = self.router.after(request, answer)
            if isinstance(answer, Failed) and answer.resend and answer.cause not in resent_for:
                following = request if len(resent_for) < _MOST_RESENDS else None
                resent_for.add(answer.cause)
            paid_calls += not isinstance(answer, Unavailable) and is_paid(answer.receipt)
            if is_fruitful(request, answer):
                self.throttle.count_score(request.tier)
            elif paid_calls and not (following and isinstance(answer, Assessed)):
                cause = getattr(answer, "cause", "the answer was of no use")
                self.throttle.count_loss(request.tier, paid_calls, cause, failed_before=failed_before)
                paid_calls = 0
            yield Exchange(request, answer, last=following is None)
            if following is None or following.tier != request.tier:
                return following
            request = following
        return None

    def _persist(self, request: Request, failed_before: bool) -> Answer | None:
        attempt = 0
        while isinstance(answer := self._call(request, failed_before), Unavailable):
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

    def _call(self, request: Request, failed_before: bool) -> Answer | None:
        cache, priced = f"{id(request.rubric)} {request.wants_assessment}", self._priced
        ticket = self.throttle.enter(cache, lambda: (priced and priced.ceiling(request)) or 0.0)
        if ticket is None:
            return None
        if not self._still_wanted(request):
            self.throttle.hand_back(ticket)
            return None
        losses = self.throttle.budget.losses[request.tier]
        began_in_doubt = losses.in_doubt
        try:
            answer = checked(self.judge.judge(request), request)
        except Exception as error:  # noqa: BLE001 - a judge may be the user's own code, and other answers are in flight
            answer = Unavailable(cause=f"the judge raised {error!r}", remedy="skip", maybe_billed=True)
        if isinstance(answer, Unavailable):
            answer = replace(answer, cause=answer.cause.encode(errors="replace").decode())
            # One break in the network takes all the calls in flight, and they count as one.
            if answer.maybe_billed and isinstance(self.judge, Priced) and (began_in_doubt or not losses.in_doubt):
                self.throttle.count_loss(request.tier, 1, answer.cause, failed_before=failed_before)
            self.throttle.leave(ticket, None if answer.maybe_billed else 0.0, answer)
            return answer
        self._stop_if_unpriced(request, answer.receipt)
        if isinstance(answer, Failed) and answer.resend:
            # The judge may still be finding out how to ask, so a call that went alone is followed by one more.
            self.throttle.hand_back(ticket, answer.receipt.cost_usd)
        else:
            self.throttle.leave(ticket, answer.receipt.cost_usd, None)
        return answer

    def _stop_if_unpriced(self, request: Request, receipt: Receipt) -> None:
        """Stop a run whose limit rests on one model's price, when another that has none answers in its place."""
        has_no_price = receipt.asked_model and receipt.input_tokens and receipt.cost_usd is None
        was_priced = has_no_price and isinstance(self.judge, Priced) and self.judge.ceiling(request) is not None
        if was_priced and self.throttle.budget.is_limited:
            self.throttle.stop(
                "judge",
                f"the server answered with {receipt.model} in place of {receipt.asked_model}. Its price is not known, "
                f'so the spending cannot be limited. Give it in traitgraph.toml, under [prices."{receipt.model}"], or '
                "pass --yes and no --max-cost",
            )
