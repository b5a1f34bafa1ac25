"""`query`."""

import sys
from collections.abc import Mapping
from typing import Any

import click

from traitgraph_cli import options
from traitgraph_cli.as_json import print_json, print_json_rows
from traitgraph_cli.render import rows as render
from traitgraph_cli.render.conversation import conversation
from traitgraph_cli.render.words import number
from traitgraph_cli.terminal import line, notice


def _complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from traitgraph import Project

    return [each.name for each in Project.queries() if each.name and each.name.startswith(typed)]


@click.command()
@click.argument("wanted", metavar="[NAME|CYPHER|FILE.cypher|-]", required=False, shell_complete=_complete)
@click.option("--list", "listing", is_flag=True, help="List the ready-made queries and their parameters.")
@click.option("--show", is_flag=True, help="Print the Cypher, to read or adapt, and run nothing.")
@click.option(
    "--param",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    help="A value for $NAME. In your own Cypher it is read as JSON, else as text.",
)
@click.option("--by", metavar="agent|meta.KEY", help="Split the rows of means or trend.")
@click.option("--write", is_flag=True, help="Allow the query to change the graph.")
@click.option("--timeout", type=click.FloatRange(0), default=60, metavar="SECONDS", help="Default 60; 0 is no limit.")
@options.rubric_option
@options.filters
@options.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def query(
    wanted: str | None,
    listing: bool,
    show: bool,
    parameters: tuple[str, ...],
    by: str | None,
    write: bool,
    timeout: float,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Run a ready-made query, or your own Cypher.

    It cannot change the graph without --write. - reads the Cypher from standard input.

    \b
      traitgraph query --list
      traitgraph query ranking --param trait=pathos --since 30d
      traitgraph query worst --show > mine.cypher
      traitgraph query "MATCH (e:Evaluation) RETURN avg(e.trait_compassion)"
    """
    from traitgraph import Project

    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv.")
    if listing == (wanted is not None):
        raise click.UsageError("Give a query, or --list to see the ready-made ones.")
    if as_csv and (listing or show):
        raise click.UsageError("--csv is for the rows of a query.")
    if wanted is None:
        print_json(Project.queries()) if as_json else render.library(Project.queries())
        return
    found = Project.find_query(sys.stdin.buffer if wanted == "-" else wanted)
    if show:
        print_json(found) if as_json else line(found.cypher.rstrip())
        return
    values = {name: found.value_from_text(name, text) for name, text in options.pairs("--param", parameters).items()}
    project = options.open_project()
    answer = project.stream_query(found, values, by=by, select=options.selection(), write=write, timeout=timeout)
    if as_json or as_csv:
        (print_json_rows if as_json else render.as_csv)(answer.rows)
    elif found.name == "conversation" and (messages := list(answer.rows)):
        conversation(project.show_conversation(messages[-1]["id"]), {row["id"]: _score_in(row) for row in messages})
    else:
        render.as_table(answer.rows, if_empty=found.if_empty, short_ids=found.name is not None)
    for note in (*answer.legend, *answer.caveats()):
        notice(note)


def _score_in(row: Mapping[str, Any]) -> str:
    change = "" if row["change"] is None else f" ({number(row['change'], signed=True)})"
    return "" if row["score"] is None else f"{number(row['score'])}{change}"
