"""`init`, `lint` and `test`."""

import os
from pathlib import Path

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render import runs
from traitgraph_cli.render.words import answer, count
from traitgraph_cli.terminal import line, say


@click.command()
@click.option(
    "--template",
    type=click.Choice(["support", "retrieval", "coding", "blank"]),
    help="Start from a short rubric for this kind of agent.",
)
@click.option("--skill", is_flag=True, help="Write two skills for a coding assistant, and nothing else.")
@options.judge_options
@options.yes_option
@options.json_option
def init(template: str | None, skill: bool, yes: bool, as_json: bool) -> None:
    """Write traitgraph.toml and a copy of a rubric to edit.

    The copy has the wording that the store's scores were made with, so nothing goes stale until you edit it.

    \b
      traitgraph init
      traitgraph init --template support
      traitgraph init --rubric ergonomics
      traitgraph init --skill
    """
    if bool(template) + skill + ("rubric" in options.given("settings")) > 1:
        raise click.UsageError("Choose --template or --rubric. --skill takes neither.")
    project = options.open_project()
    if skill:
        _say_written(project.write_skills(), as_json=as_json)
        return
    if project.root != Path.cwd().resolve() and not yes and not (project.root / "traitgraph.toml").exists():
        above = os.path.relpath(project.root)
        paying.confirm(
            f"This folder is inside the project in {above}. Write traitgraph.toml and the rubric there?",
            otherwise=f"this folder is inside the project in {above}, where init would write. If so, pass --yes.",
        )
    written = project.init(template)
    if as_json:
        print_json(written)
        return
    folder = os.path.relpath(written.rubric)
    say(f"Wrote {os.path.relpath(written.settings)}, which pins the models and names the rubric.")
    say(f"The rubric {written.rubric_name} is in {folder}{os.sep * written.rubric.is_dir()}.")
    suggest("test" if template else "status", "once you have edited it")


def _say_written(skills: list[Path], *, as_json: bool) -> None:
    if as_json:
        print_json({"skills": skills})
        return
    for file in skills:
        say(f"Wrote {os.path.relpath(file)}.")
    say("Now ask your coding assistant what goes wrong in your logs.")


@click.command()
@click.argument("rubric_path", required=False, type=options.PATH, metavar="[RUBRIC]")
@options.rubric_option
@options.json_option
def lint(rubric_path: str | None, as_json: bool) -> None:
    """Find wording that is known to mislead a judge.

    Calls no judge and starts no database. Exits with 1 if there is a finding.
    """
    findings = options.open_project().lint(rubric_path)
    if as_json:
        print_json({"findings": findings})
    else:
        for each in findings:
            line((f"{each.file}, line {each.line}", "bold"), f": {each.check}")
            say(each.problem, indent=2)
            say(("Fix: ", "green"), each.fix, indent=2)
        say(f"{count(len(findings), 'finding')}." if findings else "No findings.")
    raise click.exceptions.Exit(1 if findings else 0)


@click.command()
@click.argument("names", nargs=-1, metavar="[CASE]...")
@options.dry_run_option
@options.paying_options
@options.json_option
def test(names: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Run a rubric's own cases through the judge.

    A case is a message and the range that some traits must fall in. In a project that has a store, answers are kept
    and reused. Elsewhere it starts no database. Exits with 1 on a miss.
    """
    project = options.open_project()
    plan = project.plan_test(names)
    if dry_run:
        print_json(plan) if as_json else runs.forecast(plan)
        return
    approval = paying.approve(project, plan, yes=yes)
    tested = project.apply(plan, approve=approval)
    runs.usage(tested.outcome, err=True)
    if as_json:
        print_json(tested)
    else:
        for case in tested.cases:
            line((f"{case.result:<8}", {"passed": "green", "missed": "bold red"}.get(case.result, "dim")), case.name)
            for each in case.misses:
                found = "no score" if each.score is None else answer(each.score, digits=6)
                joint = " or " if isinstance(each.expected[0], str) else " to "
                expected = joint.join(answer(one, digits=6) for one in each.expected)
                say(f"{each.trait}: {found}, expected {expected}. {each.explanation}", indent=8, hang=2)
        skipped = len(tested.cases) - tested.passed - tested.missed
        why = "the run stopped first" if tested.outcome.stopped else "it abstains on their traits"
        remark = f" {skipped} skipped: {why}." if skipped else ""
        say(f"{tested.passed} passed and {tested.missed} missed, judged by {plan.judge}.{remark}")
    if tested.outcome.stopped:
        paying.leave(tested.outcome)
    raise click.exceptions.Exit(1 if tested.missed or not tested.passed else 0)
