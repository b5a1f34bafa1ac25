"""When a price needs someone's approval, and how far an approval reaches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from traitgraph.dispatch.throttle import ApproveSpending
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.scoring.forecast import Forecast
from traitgraph.settings import Settings

# With no price to go by, the number of calls decides.
_UNPRICED_CALLS = 100


@dataclass(frozen=True, kw_only=True)
class Approval:
    """Whether a plan costs enough to ask about first."""

    is_paid: bool
    is_much: bool
    is_needed: bool
    """Whether it is much, and no ceiling approves it already."""
    cost_usd: float | None
    """The estimate that this goes by."""
    unasked_usd: float | None
    """What a run may spend that nobody was asked about. `None` under a ceiling."""

    def watch(self, ask_again: Callable[[float], bool]) -> ApproveSpending | None:
        """Return what `Project.apply` takes as `approve`, once any approval that `is_needed` has been given.

        A run that needed none stops at `confirm_above`. One that did calls `ask_again` with the dollars spent at twice
        its estimate, and then each time that they have doubled.
        """
        first = self.cost_usd and 2 * self.cost_usd if self.is_needed else self.unasked_usd

        def approve(spent: float) -> float | None:
            return first if not spent else 2 * spent if self.is_needed and ask_again(spent) else None

        return None if first is None else approve


def approval_for(plan: Forecast[Any], settings: Settings, *, can_ask: bool) -> Approval:
    """Weigh a plan by its upper estimate for someone who can be asked. A script is held to the lower."""
    calls, cost = (plan.calls_max, plan.cost_max_usd) if can_ask else (plan.calls, plan.cost_usd)
    if plan.in_batches and plan.batch_cost_usd and plan.cost_usd and cost:
        cost *= plan.batch_cost_usd[1] / plan.cost_usd
    is_paid = bool(plan.calls) and not (plan.judge and plan.judge.kind == OFFLINE)
    has_ceiling = settings.max_cost is not None
    is_much = is_paid and (calls > _UNPRICED_CALLS if cost is None else cost > settings.confirm_above)
    return Approval(
        is_paid=is_paid,
        is_much=is_much,
        is_needed=is_much and not has_ceiling,
        cost_usd=cost,
        unasked_usd=None if has_ceiling else settings.confirm_above,
    )
