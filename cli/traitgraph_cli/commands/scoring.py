"""`ingest` and `rescore`: plan, show the plan, apply it."""

from typing import TYPE_CHECKING

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render import comparison, intake, runs
from traitgraph_cli.render.words import as_flags
from traitgraph_cli.terminal import line, notice, say

if TYPE_CHECKING:
    from traitgraph import Outcome, Plan, Project

_run_options = options.together(
    options.sample_option,
    options.dry_run_option,
    click.option("--batch", is_flag=True, help="Use Message Batches: half the price, and up to a day's wait."),
    click.option("--wait", is_flag=True, help="With --batch, stay until every batch is collected."),
    click.option("--take-over", is_flag=True, help="Move trait and dimension names here from another rubric."),
    options.paying_options,
    options.json_option,
)


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH, required=True, metavar="PATH...")
@options.reading_options
@click.option(
    "--replace-text", is_flag=True, help="Let these texts and columns replace the stored ones, whatever their source."
)
@click.option("--keep-fingerprints", is_flag=True, help="Take an export's scores as they were made: they can go stale.")
@_run_options
@options.input_filters
def ingest(
    paths: tuple[str, ...],
    dry_run: bool,
    batch: bool,
    wait: bool,
    yes: bool,
    as_json: bool,
    take_over: bool,
    replace_text: bool,
    keep_fingerprints: bool,
    sample: str | None,
) -> None:
    """Store messages, and score what is missing on them.

    PATH is a file, a folder, - for standard input, phoenix://PROJECT, langfuse:// or mlflow://EXPERIMENT. The format
    is detected: tables, chat exports, transcripts, traces and eval logs. A message that is stored already is neither
    stored nor paid for again.

    \b
      traitgraph ingest posts.csv --dry-run
      traitgraph ingest ~/.claude/projects --rubric ergonomics --final-only
    """
    project = options.open_project()
    plan = project.plan_ingest(
        paths,
        select=options.selection(),
        batch=batch,
        take_over=take_over,
        replace_text=replace_text,
        keep_fingerprints=keep_fingerprints,
        sample=sample,
        **options.reading(),
    )
    assert plan.intake
    intake.problems(plan.intake)
    if plan.suggests_discovery:
        notice(
            f"These conversations use tools, and the default rubric, {plan.rubric}, asks nothing about getting a task "
            f"done. To learn what to ask, {'' if plan.judge is None else 'store them with --judge none, and '}"
            "run `traitgraph discover`."
        )
    if dry_run:
        if not as_json:
            intake.preview(plan.intake)
            intake.summary(plan.intake)
        _show_plan(plan, as_json=as_json)
        raise click.exceptions.Exit(3 if plan.intake.rejected else 0)
    outcome = _apply(project, plan, yes=yes, wait=wait)
    if as_json:
        print_json(outcome)
    elif outcome.intake:
        intake.summary(outcome.intake)
        runs.outcome(outcome)
        if outcome.run and not outcome.unjudged:
            say(f"Run {outcome.run}, rubric {plan.rubric}.")
        if outcome.changed and outcome.complete:
            rubric = {name: value for name, value in options.given("settings").items() if name == "rubric"}
            suggest(f"review{as_flags(rubric)}", "shows the messages beside their scores")
    paying.leave(outcome)


@click.command()
@click.option(
    "--traits",
    multiple=True,
    metavar="NAMES",
    shell_complete=options.complete_traits,
    help="Traits and dimensions, comma-separated (default: whatever is stale or missing).",
)
@click.option("--force", is_flag=True, help="Pay again for current scores, and ask again where the judge refused.")
@click.option("--full", is_flag=True, help="Ask for every trait, and keep only the wanted ones.")
@click.option("--accept", is_flag=True, help="Keep stale scores as current, with no call: for a corrected typo.")
@click.option("--replace-corrections", is_flag=True, help="Let the judge replace scores that were set by hand.")
@click.option("--locate", is_flag=True, help="Then ask at which turn each failed conversation went wrong.")
@_run_options
@options.filters
def rescore(
    traits: tuple[str, ...],
    dry_run: bool,
    batch: bool,
    wait: bool,
    yes: bool,
    as_json: bool,
    sample: str | None,
    **flags: bool,
) -> None:
    """Judge again what an edit made stale, and nothing else.

    Earlier answers are reused wherever they fit. Imported scores are replaced only when --traits names them.

    \b
      traitgraph rescore --dry-run
      traitgraph rescore --traits pathos --max-cost 5
    """
    project = options.open_project()
    plan = project.plan_rescore(options.names(traits), select=options.selection(), batch=batch, sample=sample, **flags)
    if dry_run:
        _show_plan(plan, as_json=as_json, accept=flags["accept"])
        return
    outcome = _apply(project, plan, yes=yes, wait=wait, accept=flags["accept"])
    if as_json:
        print_json(outcome)
    else:
        runs.outcome(outcome)
        if outcome.changed and outcome.stopped != "interrupted":
            compared = project.diff(outcome.run)
            if not flags["accept"]:
                line()
                comparison.shifts(compared)
                line()
            line(f"Run {compared.run}. `traitgraph undo` puts the old scores back.")
        elif not (outcome.messages or outcome.refreshed or outcome.waiting or outcome.unjudged or plan.to_locate):
            say(
                "Nothing to re-score." if project.settings.judge != "none" else "Nothing was judged: the judge is none."
            )
    paying.leave(outcome)


def _show_plan(plan: "Plan", *, as_json: bool, accept: bool = False) -> None:
    runs.without_judge(plan)
    runs.left_alone(plan, accept=accept)
    if plan.obstacle:
        notice(f"This cannot run yet: {plan.obstacle}")
    if as_json:
        print_json(plan)
        return
    if plan.messages or plan.to_locate:
        runs.forecast(plan)
    if plan.refreshes:
        say("Derived values would be recomputed, with no call.")
    has_work = plan.messages or plan.to_locate or plan.refreshes or plan.unjudged
    say("A dry run: nothing was changed." if has_work else "Nothing to judge.")


def _apply(project: "Project", plan: "Plan", *, yes: bool, wait: bool, accept: bool = False) -> "Outcome":
    from traitgraph import Interrupted

    if wait and not click.get_current_context().params["batch"]:
        raise click.UsageError("--wait goes with --batch.")
    approval = paying.approve(project, plan, yes=yes)
    runs.left_alone(plan, accept=accept)
    if plan.resumes:
        notice(f"Continuing run {plan.resumes}.")
    try:
        return project.apply(plan, wait=wait, approve=approval)
    except Interrupted as interrupted:
        return interrupted.outcome
