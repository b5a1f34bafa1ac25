"""Before and after a run that may cost money: the question, and the exit code."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

import click

from traitgraph import InputError
from traitgraph_cli import terminal
from traitgraph_cli.render import runs as render
from traitgraph_cli.render.words import dollars

if TYPE_CHECKING:
    from traitgraph import Forecast, Outcome, Project

# With no price to go by, the number of calls decides.
_UNPRICED_CALLS = 100


def confirm(question: str, *, otherwise: str) -> None:
    """Returns only on a yes."""
    if not can_ask():
        raise InputError(f"{otherwise} Nothing was done.")
    terminal.progress.hide()
    if not click.confirm(question, err=True):
        terminal.notice("Nothing was done.")
        raise click.exceptions.Exit(1)


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def approve(
    project: "Project", plan: "Forecast", *, yes: bool, batch: bool = False, show: bool = True
) -> Callable[[float], float | None] | None:
    """Show what a paid run will take, and ask if that is much. Return what is to watch its spending, if anything is."""
    if plan.obstacle:
        raise InputError(plan.obstacle)
    settings = project.settings
    # Someone at a terminal is asked by the upper estimate. A script is held to the lower, which it can count on.
    calls, cost = (plan.calls_max, plan.cost_max_usd) if can_ask() else (plan.calls, plan.cost_usd)
    if batch and plan.batch_cost_usd and plan.cost_usd and cost:
        cost *= plan.batch_cost_usd[1] / plan.cost_usd
    is_paid = bool(plan.calls) and not (plan.judge and plan.judge.kind == "offline")
    much = is_paid and (calls > _UNPRICED_CALLS if cost is None else cost > settings.confirm_above)
    if is_paid and (show or much):
        render.forecast(plan, err=True)
    if yes or settings.max_cost is not None:
        return None
    if not much:
        return lambda spent: None if spent else settings.confirm_above
    amount = "an unknown amount" if cost is None else f"more than ${settings.confirm_above:.2f}"
    confirm("Go ahead?", otherwise=f"this would cost {amount}. With no terminal to ask, pass --yes or --max-cost.")
    return None if cost is None else partial(_ask_at_twice, cost)


def _ask_at_twice(estimate: float, spent: float) -> float | None:
    """Allow twice the estimate at first, and then twice what has been spent each time that the user agrees."""
    if not spent:
        return 2 * estimate
    terminal.progress.hide()
    question = f"This run has cost {dollars(spent)}, and was estimated at {dollars(estimate)}. Go on?"
    with suppress(click.Abort):
        if click.confirm(question, err=True):
            return 2 * spent
    return None


@contextmanager
def interruptible(*, unit: str = "message") -> Iterator[None]:
    """For a run that has no result to show once it is interrupted."""
    from traitgraph import Interrupted

    try:
        yield
    except Interrupted as interrupted:
        leave(interrupted.outcome, unit=unit)
        raise


def leave(outcome: "Outcome", *, unit: str = "message") -> None:
    """Say what failed or why the run ended early, and exit with the code that tells how far it got."""
    render.failures(outcome)
    render.stopping(outcome, unit)
    render.without_judge(outcome)
    if outcome.stopped == "interrupted":
        raise click.exceptions.Exit(130)
    if outcome.stopped in ("judge", "store") and outcome.done == outcome.failed and not outcome.submitted:
        raise click.exceptions.Exit(1)
    if not outcome.complete:
        raise click.exceptions.Exit(3)
