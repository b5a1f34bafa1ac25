"""`replay`."""

import sys
from contextlib import redirect_stdout

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import ci, replays, runs


@click.command()
@click.option("--target", required=True, metavar="AGENT", help="The new agent: MODULE:FUNCTION, or URL#MODEL.")
@click.option("--control", metavar="AGENT", help="The old agent, asked afresh. Without it there is no verdict.")
@click.option("--as", "name", required=True, metavar="NAME", help="Stores the new turns. A new name asks afresh.")
@click.option("--failing", metavar="TRAIT", help="Take the points that fail this trait, and as many that pass it.")
@click.option("--repeat", type=int, default=3, metavar="K", help="Tries at each point (default 3).")
@click.option("--system", type=options.PATH, metavar="FILE", help="The target's system prompt, for the stored one.")
@click.option("--tools", type=options.PATH, metavar="FILE", help="An endpoint's tool definitions, as JSON.")
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if the target is worse, or it cannot be told.")
@click.option("--top", type=click.IntRange(0), default=5, metavar="N", help="Points to list each way (default 5).")
@options.timeout_option
@options.traits_option
@options.ci_options
@options.dry_run_option
@options.paying_options
@options.filters
@options.json_option
def replay(
    target: str,
    control: str | None,
    name: str,
    failing: str | None,
    repeat: int,
    system: str | None,
    tools: str | None,
    fail_if_worse: bool,
    top: int,
    traits: tuple[str, ...],
    markdown: str | None,
    junit: str | None,
    force: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Put stored failures to a new version of the agent.

    The agent is given each conversation up to a point, as OpenAI-style messages, and returns one turn. No tool is
    run. The turns are stored apart from the messages, judged, and tested against those of the control.

    \b
      traitgraph replay --failing follows_policy --target app:reply --control app_old:reply --as v2
    """
    if fail_if_worse and not control:
        raise click.UsageError(
            "--fail-if-worse needs --control: points that were picked for failing improve by chance."
        )
    if not force:
        ci.refuse_to_overwrite(markdown, junit)
    project = options.open_project()
    # What the user's code prints is no part of the result.
    with redirect_stdout(sys.stderr):
        plan = project.plan_replay(
            target,
            name=name,
            control=control,
            failing=failing,
            traits=options.names(traits),
            repeat=repeat,
            system=system,
            tools=tools,
            select=options.selection(),
        )
    if dry_run:
        print_json(plan) if as_json else replays.forecast(plan)
        return
    if not plan.obstacle:
        replays.forecast(plan, err=True)
    approval = paying.approve(project, plan, yes=yes, is_shown=True)
    if plan.asks_much and not yes:
        calls = sum(plan.agent_calls.values())
        paying.confirm(f"Make {calls:,} calls to the agent?", otherwise=f"{calls:,} calls to the agent need --yes.")
    with paying.interruptible(unit="turn"), redirect_stdout(sys.stderr):
        found = project.apply(plan, approve=approval)
    runs.usage(found.outcome, err=True)
    print_json(found) if as_json else replays.report(found, top)
    ci.write(markdown, replays.as_markdown(found, top))
    ci.write(junit, replays.as_junit(found))
    if fail_if_worse and not found.passed:
        replays.failure(found)
        raise click.exceptions.Exit(1)
    paying.leave(found.outcome, unit="turn")
    if found.gaps:
        raise click.exceptions.Exit(3)
