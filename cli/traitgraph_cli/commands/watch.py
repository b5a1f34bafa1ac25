"""`watch`."""

from typing import TYPE_CHECKING, cast

import click

from traitgraph_cli import options, paying, terminal
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import intake, watches

if TYPE_CHECKING:
    from traitgraph import WatchOutcome


@click.command()
@click.argument("source", type=options.PATH)
@options.sample_option
@click.option("--daily-budget", type=click.FloatRange(0), metavar="USD", help="The most to spend in a UTC day, or inf.")
@click.option("--by", metavar="agent|meta.KEY|none", help="Give each agent, or each value, baselines of its own.")
@click.option("--write-back", is_flag=True, help="Put the scores on their spans in the service.")
@click.option("--reset-baseline", is_flag=True, help="Learn what is normal anew, from this pass on.")
@options.reading_options
@options.dry_run_option
@options.paying_options
@options.agent_and_time_filters
@options.json_option
def watch(
    source: str,
    sample: str | None,
    daily_budget: float | None,
    by: str | None,
    write_back: bool,
    reset_baseline: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Score a sample of production, and raise an alarm on a change.

    This is one pass, for cron or CI: it reads what is new in SOURCE, and exits with 1 on an alarm. SOURCE is a file,
    a folder, phoenix://PROJECT, langfuse:// or mlflow://EXPERIMENT. --sample, --daily-budget and --by are remembered.

    \b
      traitgraph watch traces/ --sample 5% --daily-budget 2
    """
    project = options.open_project()
    plan = project.plan_watch(
        source,
        sample=sample,
        daily_budget=daily_budget,
        by=by,
        write_back=write_back,
        reset_baseline=reset_baseline,
        select=options.selection(),
        **options.reading(),
    )
    assert plan.intake
    intake.problems(plan.intake, may_be_empty=True)
    if dry_run:
        print_json(plan) if as_json else watches.forecast(plan)
        return
    approval = paying.approve(
        project, plan, yes=yes or plan.daily_budget is not None, show=False, is_shown=plan.daily_budget is not None
    )
    with paying.interruptible():
        found = cast("WatchOutcome", project.apply(plan, approve=approval))
    print_json(found) if as_json else watches.report(plan, found)
    for problem in found.problems:
        terminal.error(f"{problem} The next pass tries again.")
    watches.shortfall(plan, found)
    if found.alarms:
        raise click.exceptions.Exit(1)
    if found.problems or not found.complete:
        raise click.exceptions.Exit(1 if found.stopped in ("judge", "store") else 3)
