"""Before and after a run that may cost money: the question, and the exit code."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from traitgraph import InputError
from traitgraph_cli import terminal
from traitgraph_cli.render import runs as render
from traitgraph_cli.render.words import dollars

if TYPE_CHECKING:
    from traitgraph import Forecast, Outcome, Project


def confirm(question: str, *, otherwise: str) -> None:
    """Ask a question, and end the command unless the answer is yes."""
    if not can_ask():
        raise InputError(f"{otherwise} Nothing was done.")
    terminal.progress.hide()
    if not click.confirm(question, err=True):
        terminal.notice("Nothing was done.")
        raise click.exceptions.Exit(1)


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def approve(
    project: "Project", plan: "Forecast[Any]", *, yes: bool, show: bool = True, is_shown: bool = False
) -> Callable[[float], float | None] | None:
    """Show what a paid run will take, and ask if that is much. Return what is to watch its spending, if anything is."""
    if plan.obstacle:
        raise InputError(plan.obstacle)
    approval = project.approval_for(plan, can_ask=can_ask())
    if approval.is_paid and (show or approval.is_much) and not is_shown:
        render.forecast(plan, err=True)
    if yes:
        return None
    if approval.is_needed:
        amount = "an unknown amount" if approval.cost_usd is None else f"more than ${approval.unasked_usd:.2f}"
        confirm("Go ahead?", otherwise=f"this would cost {amount}. With no terminal to ask, pass --yes or --max-cost.")
    return approval.watch(partial(_ask_again, approval.cost_usd))


def _ask_again(estimate: float | None, spent: float) -> bool:
    terminal.progress.hide()
    question = f"This run has cost {dollars(spent)}, and was estimated at {dollars(estimate)}. Go on?"
    with suppress(click.Abort):
        return click.confirm(question, err=True)
    return False


@contextmanager
def interruptible(*, unit: str = "message") -> Iterator[None]:
    """Exit with 130 on Ctrl-C, for a run that then has no result to show."""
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
