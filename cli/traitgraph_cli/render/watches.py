"""A pass of `watch`, and scores that were sent to a service."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from traitgraph_cli import terminal
from traitgraph_cli.render import intake, runs
from traitgraph_cli.render.words import count, dollars, figure, moment
from traitgraph_cli.terminal import Part, line, notice, say, table

if TYPE_CHECKING:
    from traitgraph import Baseline, WatchOutcome, WatchPlan, WrittenBack


def forecast(plan: "WatchPlan") -> None:
    assert plan.intake
    intake.summary(plan.intake)
    say(_settings(plan))
    if plan.messages:
        runs.forecast(plan)
    if plan.obstacle:
        notice(f"This cannot run yet: {plan.obstacle}")
    _baselines(plan.baselines)
    say("A dry run: nothing was changed.")


def report(plan: "WatchPlan", found: "WatchOutcome") -> None:
    new = found.intake.new if found.intake else 0
    gaps = f", and {count(found.intake.gaps, 'empty or crashed reply')}" if found.intake and found.intake.gaps else ""
    say(f"{plan.source}: {count(new, 'new message')}{gaps}; {found.judged:,} judged. {_settings(plan, found.cost_usd)}")
    runs.usage(found)
    if found.written_back:
        written_back(found.written_back, plan.source, is_asked_alone=False)
    _baselines(found.baselines)
    line()
    for alarm in found.alarms:
        title = f"Still in alarm, as on {alarm.raised_at:%Y-%m-%d}: " if alarm.continues else "Alarm: "
        say((title, "bold red"), alarm.summary, hang=2)
    if any(alarm.examples for alarm in found.alarms):
        say("`traitgraph show ID --conversation` prints one. If this is the new normal, pass --reset-baseline.")
    if not found.alarms:
        is_tested = any(each.state != "learning" for each in found.baselines)
        stands = any(each.state == "alarm" for each in found.baselines)
        say(
            "No new alarm."
            if stands
            else "No alarm."
            if is_tested
            else "No alarm yet: a baseline needs 50 conversations."
        )


def shortfall(plan: "WatchPlan", found: "WatchOutcome") -> None:
    """Say on stderr what the pass could not judge, and why."""
    runs.failures(found)
    runs.without_judge(found)
    cause = (found.stop_cause or "").rstrip(".")
    if found.stopped == "budget" and plan.daily_budget is not None:
        # The backlog leaves out conversations that may still go on, though their messages wait too.
        finished = f", including {count(found.backlog, 'finished conversation')}," if found.backlog else ""
        notice(
            f"The budget does not keep up with the sample: what is not judged yet{finished} must wait for a "
            f"later day, and so must any alarm in it ({cause}). Lower --sample, or raise --daily-budget."
        )
    elif found.stopped:
        terminal.error(f"the judging stopped: {cause}. The next pass goes on.")


def written_back(sent: "WrittenBack", service: str, *, is_asked_alone: bool = True) -> None:
    taken_back = f", and took back {sent.taken_back:,}" if sent.taken_back else ""
    say(f"Sent {count(sent.sent, 'new or changed score')} to {service}{taken_back}.")
    if is_asked_alone and not sent.messages:
        notice("No selected message came from a span, so there is nothing to put a score on.")
    if sent.not_taken:
        notice(f"Not taken: {count(sent.not_taken, 'score')}. The service refused them, or does not have their spans.")


def _settings(plan: "WatchPlan", spent_now: float | None = 0.0) -> str:
    spent = dollars(plan.spent_today + (spent_now or 0.0))
    budget = "" if plan.daily_budget is None else f", and {spent} of today's {dollars(plan.daily_budget)} is spent"
    return f"The sample is {100 * plan.rate:g}%{budget}."


def _baselines(baselines: Sequence["Baseline"]) -> None:
    if not baselines:
        return
    has_segments, has_recent = (
        any(each.segment for each in baselines),
        any(each.recent_conversations for each in baselines),
    )
    rows: list[list[Part]] = [
        [
            *[each.segment or ""] * has_segments,
            f"{each.trait}.{each.choice}" if each.choice else each.trait,
            figure(each.value, each.type),
            f"{each.conversations:,}",
            moment(each.since)[:10],
            (each.state, "bold red" if each.state == "alarm" else "dim"),
            *[_recent(each)] * has_recent,
        ]
        for each in baselines
    ]
    line()
    table(
        [*["segment"] * has_segments, "trait", "baseline", "conversations", "since", "state", *["lately"] * has_recent],
        rows,
        left=range(1 + has_segments),
    )


def _recent(baseline: "Baseline") -> str:
    if baseline.recent is None:
        return ""
    return f"{figure(baseline.recent, baseline.type)} of {baseline.recent_conversations:,}"
