"""`status`."""

import click

from traitgraph_cli import options
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import status as render


@click.command()
@options.judge_options
@options.tier_option
@options.filters
@options.json_option
def status(as_json: bool) -> None:
    """Show what is stale, why, and what a refresh would cost.

    Calls no judge. Scores are compared with the judge that is named or configured, else with the one that made them.
    """
    found = options.open_project().status(select=options.selection())
    if as_json:
        print_json(found)
    else:
        render.status(found, options.given("settings") | options.given("filters"))
