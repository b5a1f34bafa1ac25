"""`runs`, `diff` and `undo`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import comparison
from traitgraph_cli.render import runs as render
from traitgraph_cli.render.words import count
from traitgraph_cli.terminal import line, notice, say

if TYPE_CHECKING:
    from traitgraph import Run


@click.command()
@click.argument("run", required=False)
@click.option(
    "--write-rubric", type=click.Path(path_type=Path), metavar="FOLDER", help="Write out the wording that RUN used."
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the latest N.")
@options.json_option
def runs(run: str | None, write_rubric: Path | None, limit: int | None, as_json: bool) -> None:
    """List past runs, or write out the rubric that one used.

    \b
      traitgraph runs
      traitgraph runs 3fa9 --write-rubric old-rubric
    """
    project = options.open_project()
    if write_rubric:
        if run is None:
            raise click.UsageError("--write-rubric needs a RUN. `traitgraph runs` lists them.")
        project.write_rubric(run, write_rubric)
        notice(f"Wrote the wording to {write_rubric}. Use it with --rubric {write_rubric}.")
    found = project.runs()[:limit] if run is None else [project.find_run(run)]
    print_json(found) if as_json else render.history(found)


@click.command()
@click.argument("run", required=False)
@options.json_option
def diff(run: str | None, as_json: bool) -> None:
    """Show what a run did to the scores.

    RUN may be abbreviated. Without it, the latest run that changed a score.
    """
    compared = options.open_project().diff(run)
    if as_json:
        print_json(compared)
    elif compared.traits:
        line(f"Run {compared.run}")
        comparison.shifts(compared)
        comparison.movers(compared)
    else:
        say(f"Run {compared.run} set no score.", *(f" {caveat}" for caveat in compared.caveats))


@click.command()
@click.argument("run", required=False)
@click.option("--yes", "-y", is_flag=True, help="Do not ask before an undo that only removes scores.")
@options.json_option
def undo(run: str | None, yes: bool, as_json: bool) -> None:
    """Put back the scores that a run replaced.

    Without RUN, the latest run that changed scores and is not undone, so that repeating it steps further back. No
    message and no judgment is deleted, and an undo can itself be undone.
    """

    def warn(latest: "Run") -> None:
        what = f"{count(latest.changed, 'score')} that replaced none"
        notice(f"The latest run, {latest.id} ({latest.command}), set {what}. Undoing it takes them away.")
        if not yes and paying.can_ask():
            paying.confirm("Go ahead?", otherwise="")

    undone = options.open_project().undo(run, before_removing=warn if run is None else None)
    if as_json:
        print_json(undone)
        return
    say(f"Undid run {undone.undid}: put back {count(undone.restored, 'score')}.")
    if undone.removed:
        say(f"{count(undone.removed, 'score')} had nothing before, and are gone.")
    if undone.kept:
        say(f"Kept {count(undone.kept, 'score')} that a later run had replaced.")
    line(f"Your rubric's files are as they were. `traitgraph undo {undone.run}` redoes it.")
