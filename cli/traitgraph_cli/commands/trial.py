"""`try`."""

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import comparison, judges, runs
from traitgraph_cli.terminal import notice


@click.command("try")
@click.option("--sample", type=click.IntRange(1), default=50, metavar="N", help="How many messages (default 50).")
@click.option("--seed", type=int, default=0, metavar="N", help="Draws another sample.")
@click.option(
    "--against",
    type=options.PATH,
    metavar="PATH|NAME",
    help="The old wording, where the store has none: imported scores.",
)
@click.option("--labelled", is_flag=True, help="Try it on the labelled messages, and count what it fixed and broke.")
@options.dry_run_option
@options.paying_options
@options.filters
@options.json_option
def try_(sample: int, seed: int, against: str | None, labelled: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Try an edit on a sample, and tell its effect from noise.

    Judges the sample under the edited rubric and, as a control, under the old one. No score changes, and a later
    rescore reuses the answers. With another --judge or --model, shows how well it agrees with the current scores and
    with labels, and what each costs.

    \b
      traitgraph try
      traitgraph try --rubric draft/ --sample 200
      traitgraph try --labelled
      traitgraph try --judge openai --model gpt-5-mini
    """
    source = click.get_current_context().get_parameter_source
    if labelled and any(source(name) is click.ParameterSource.COMMANDLINE for name in ("sample", "seed")):
        raise click.UsageError("--labelled takes every labelled message, so leave out --sample and --seed.")
    project = options.open_project()
    plan = project.plan_trial(sample=sample, seed=seed, against=against, select=options.selection(), labelled=labelled)
    if plan.no_control and not plan.compares_judges:
        notice(f"There will be no control: {plan.no_control}.")
    if dry_run:
        print_json(plan) if as_json else runs.forecast(plan)
        return
    approval = paying.approve(project, plan, yes=yes)
    with paying.interruptible():
        tried = project.apply(plan, approve=approval)
    runs.usage(tried.outcome, err=True)
    if as_json:
        print_json(tried)
    elif not tried.outcome.stopped:
        flags = options.lasting_settings()
        judges.trial(tried, tried.judges, flags) if tried.judges else comparison.trial(tried, flags)
    paying.leave(tried.outcome)
