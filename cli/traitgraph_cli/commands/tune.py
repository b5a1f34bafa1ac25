"""`tune`."""

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import runs, tuning

_ROUNDS = 6


@click.command()
@click.argument("trait", shell_complete=options.complete_traits)
@click.option("--rounds", type=click.IntRange(1), default=_ROUNDS, metavar="N", help="How many proposals (default 6).")
@click.option("--apply", is_flag=True, help="Write the new wording into the rubric, if it is recommended.")
@options.dry_run_option
@options.paying_options
@options.filters
@options.json_option
def tune(trait: str, rounds: int, apply: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Reword a trait from people's labels, and test the gain.

    Searches for a better description and anchors on half of the labelled conversations, and tests the best on the
    other half. No score changes. Running it again pays for nothing twice, so look first and then add --apply.

    \b
      traitgraph tune compassion --dry-run
      traitgraph tune compassion --max-cost 5
      traitgraph tune compassion --apply
    """
    project = options.open_project()
    plan = project.plan_tuning(trait, rounds=rounds, apply=apply, select=options.selection())
    if dry_run:
        print_json(plan) if as_json else runs.forecast(plan)
        return
    approval = paying.approve(project, plan, yes=yes)
    with paying.interruptible(unit="answer"):
        tuned = project.apply(plan, approve=approval)
    runs.usage(tuned.outcome, err=True)
    if as_json:
        print_json(tuned)
    elif not tuned.outcome.stopped:
        flags = options.lasting_settings()
        same_search = flags | options.given("filters") | ({} if rounds == _ROUNDS else {"rounds": rounds})
        tuning.report(tuned, flags, same_search, asked_to_apply=apply)
    paying.leave(tuned.outcome, unit="answer")
