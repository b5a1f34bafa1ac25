"""`deep`."""

import os
import sys

import click

import traitgraph
from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import intake, replies, runs
from traitgraph_cli.terminal import notice


@click.command()
@click.argument("words", nargs=-1, shell_complete=options.PATH.shell_complete, metavar="[TEXT | FILE | -]")
@click.option("--prompt", help="What the reply answered.")
@click.option("--evidence", help="What its tool calls showed.")
@click.option("--batch", is_flag=True, help="Report across every reply in the PATHs given. Not Message Batches.")
@click.option("--save", is_flag=True, help="Keep the replies and scores in the store, and reuse what is there.")
@options.reading_options
@options.dry_run_option
@options.paying_options
@options.input_filters
@options.json_option
def deep(
    words: tuple[str, ...],
    prompt: str | None,
    evidence: str | None,
    batch: bool,
    save: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Check a reply for flattery, padding and overconfidence.

    Scores it against the ergonomics rubric. Of a file, the last reply is taken; given nothing, the last reply in this
    project's latest Claude Code transcript. Stores nothing unless --save is given.

    \b
      traitgraph deep "Great question! The port is 80."
      traitgraph deep --batch transcripts/
    """
    if batch and (not words or prompt or evidence):
        raise click.UsageError("--batch takes one PATH or more, and neither --prompt nor --evidence.")
    project, text, sources = options.open_project(), None, list(words)
    if not batch and words and not (len(words) == 1 and (words[0] == "-" or os.path.exists(words[0]))):  # noqa: PTH110
        text, sources = " ".join(words), []
    elif not words and _is_piped():
        sources = ["-"]
    plan = project.plan_deep(
        text,
        sources=sources,
        prompt=prompt,
        evidence=evidence,
        last_only=not batch,
        save=save,
        select=options.selection(),
        **options.reading(),
    )
    intake.problems(plan.intake)
    if not words and not sources:
        notice(f"The last reply in {plan.intake.files[0].source}")
    if dry_run:
        print_json(plan) if as_json else runs.forecast(plan)
        return
    approval = paying.approve(project, plan, yes=yes, show=batch)
    report = project.apply(plan, approve=approval)
    runs.usage(report.outcome, err=True)
    if batch:
        print_json(report) if as_json else replies.survey(report)
    elif report.last:
        last = traitgraph.as_document(report, last_only=True)
        print_json(last) if as_json else replies.reply(report.last, report.outcome)
    if not save:
        runs.without_judge(plan)
    paying.leave(report.outcome)


def _is_piped() -> bool:
    """Say whether input is piped in. Programs such as Claude Code give one that is no terminal and holds nothing."""
    import io
    import select
    import stat

    if sys.stdin is None or sys.stdin.isatty():
        return False
    stream = sys.stdin.buffer
    if not isinstance(stream, io.BufferedReader):
        return stream.seekable() and bool(stream.read(1)) and stream.seek(0) == 0
    # A socket that nobody writes to would never end. A pipe's writer may only be slow.
    if stat.S_ISSOCK(os.fstat(stream.fileno()).st_mode) and not select.select([stream], [], [], 0.2)[0]:
        return False
    return bool(stream.peek(1))
