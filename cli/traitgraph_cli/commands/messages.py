"""`show`, `export`, `redact` and `delete`."""

import sys
from typing import TYPE_CHECKING, Literal

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render import watches
from traitgraph_cli.render.conversation import conversation
from traitgraph_cli.render.evaluation import evaluation, requests
from traitgraph_cli.render.words import count
from traitgraph_cli.terminal import line, notice, say

if TYPE_CHECKING:
    from traitgraph import Redaction


@click.command()
@click.argument("id")
@click.option("--request", is_flag=True, help="Print what the judge would be sent instead, and send nothing.")
@click.option("--conversation", "whole", is_flag=True, help="Show the whole conversation that the message is in.")
@options.judge_options
@options.json_option
def show(id: str, request: bool, whole: bool, as_json: bool) -> None:
    """Show one message with its scores' grounds, or a conversation.

    ID is the start of a message's id, the id that it had in its file, or a conversation's id.
    """
    if request and whole:
        raise click.UsageError("--request is for one message, so it does not go with --conversation.")
    project = options.open_project()
    if request:
        calls = project.show_requests(id)
        print_json(calls) if as_json else requests(calls)
    elif whole or project.is_conversation(id):
        (print_json if as_json else conversation)(project.show_conversation(id))
    else:
        (print_json if as_json else evaluation)(project.show(id))


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--format", type=click.Choice(["csv", "jsonl", "parquet"]), help="Default: from the name of FILE.")
@click.option("--explanations", is_flag=True, help="Add the reason for each score.")
@click.option("--labels", is_flag=True, help="Add what people said.")
@click.option("--long", is_flag=True, help="Write a row for each score, without the texts. It cannot be ingested.")
@click.option(
    "--unit",
    type=click.Choice(["message", "conversation"]),
    default="message",
    help="What a row is. A conversation's has no texts, and cannot be ingested.",
)
@click.option("--no-context", is_flag=True, help="Leave out system prompts, history and all tool output.")
@options.force_option
@options.filters
@options.json_option
def export(
    file: str,
    format: Literal["csv", "jsonl", "parquet"] | None,
    unit: Literal["message", "conversation"],
    as_json: bool,
    **flags: bool,
) -> None:
    """Write messages and scores as CSV, JSON Lines or Parquet.

    FILE appears whole or not at all; - is standard output. Ingesting it gives the same messages and scores.
    JSON Lines also carries the context. To put the scores on their spans instead, give phoenix://PROJECT, langfuse://
    or mlflow://EXPERIMENT.

    \b
      traitgraph export scores.csv --agent billing-bot
    """
    from traitgraph import is_service

    if is_service(file):
        if format or unit != "message" or any(value for name, value in flags.items() if name != "explanations"):
            raise click.UsageError("A service takes scores with their reasons, so only the filters apply.")
        sent = options.open_project().write_back(file, select=options.selection())
        print_json(sent) if as_json else watches.written_back(sent, file)
        raise click.exceptions.Exit(3 if sent.not_taken or not sent.messages else 0)
    if file == "-" and (as_json or sys.stdout.isatty()):
        # An export holds control characters as they are, which a terminal would obey.
        raise click.UsageError("- writes the export itself to standard output, so it needs a pipe and no --json.")
    target = sys.stdout.buffer if file == "-" else file
    written = options.open_project().export(target, format=format, unit=unit, select=options.selection(), **flags)
    if as_json:
        print_json({"file": file, f"{unit}s": written})
    else:
        line(f"Wrote {count(written, unit)} to {'standard output' if file == '-' else file}.", err=file == "-")


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@options.dry_run_option
@options.yes_option
@options.json_option
def redact(texts: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Remove secrets, or the texts given, from what is stored.

    Covers messages, their context and columns, and what judges and people wrote about them. No id or score changes,
    and ingesting the file again does not bring them back. This cannot be undone.

    \b
      traitgraph redact
      traitgraph redact "4111 1111 1111 1111" "Elm Road 12"
    """
    project, noun = options.open_project(), "text" if texts else "secret"

    def amount(found: "Redaction") -> str:
        return f"{count(found.redacted, noun)} in {count(found.messages, 'message')}"

    found = project.redact(texts, dry_run=dry_run or not yes)
    if not (yes or dry_run) and (found.messages or texts):
        what = amount(found)
        paying.confirm(
            f"Replace {what} for good?", otherwise=f"replacing {what} needs --yes when there is no terminal."
        )
        found = project.redact(texts)
    if as_json:
        print_json(found)
    elif found.messages:
        say(f"Would replace {amount(found)}." if dry_run else f"Replaced {amount(found)}. No score has changed.")
        if not dry_run:
            suggest("db backup FILE", "earlier backups still hold the text")
    else:
        say("No message holds that. A text must be given exactly, capitals too." if texts else "No secret was found.")
    if found.left_in:
        notice(f"Left as it is, since scores or filters depend on it: the text in {' and '.join(found.left_in)}.")
        raise click.exceptions.Exit(3)


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@options.filters
@options.dry_run_option
@options.yes_option
@options.json_option
def delete(ids: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Remove messages for good, with their judgments and quotes.

    Choose them by id or by filter. In a conversation, a reply leaves a marked gap. This cannot be undone.

    \b
      traitgraph delete 3fa9c2
      traitgraph delete --where "e.meta_customer = 'C-1041'"
    """
    if bool(ids) == bool(options.given("filters")):
        raise click.UsageError("Choose messages by id or by filter. --where true chooses all.")
    project = options.open_project()
    chosen = {project.show(id).id for id in ids} if ids else set(project.ids(options.selection()))
    gaps = set() if ids else set(project.gap_ids(options.selection()))
    with_gaps = f" and {count(len(gaps), 'gap')}" if gaps else ""
    what = count(len(chosen), "message") + with_gaps
    if (chosen or gaps) and not (yes or dry_run):
        paying.confirm(f"Delete {what} for good?", otherwise=f"deleting {what} needs --yes when there is no terminal.")
    deleted = 0 if dry_run else project.delete(chosen | gaps)
    if as_json:
        print_json({"selected": len(chosen), "deleted": deleted, "gaps": len(gaps)})
    else:
        say(f"Would delete {what}." if dry_run else f"Deleted {count(deleted, 'message')}{with_gaps}.")
