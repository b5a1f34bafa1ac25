"""`query`."""

import json

import click

from traitgraph_cli import options
from traitgraph_cli.as_json import print_json_rows
from traitgraph_cli.render import rows as render
from traitgraph_cli.terminal import notice


@click.command()
@click.argument("cypher", metavar="CYPHER")
@click.option("--param", "parameters", multiple=True, metavar="NAME=VALUE", help="A value for $NAME: JSON, else text.")
@click.option("--write", is_flag=True, help="Allow the query to change the graph.")
@click.option("--timeout", type=click.FloatRange(0), default=60, metavar="SECONDS", help="Default 60; 0 is no limit.")
@options.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def query(cypher: str, parameters: tuple[str, ...], write: bool, timeout: float, as_json: bool, as_csv: bool) -> None:
    """Run Cypher, or a ready-made query.

    \b
      traitgraph query "MATCH (e:Evaluation) RETURN avg(e.trait_compassion)"
    """
    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv.")
    values = {name: _value(text) for name, text in options.pairs("--param", parameters).items()}
    project = options.open_project()
    rows = project._rows(cypher, values, write=write, timeout=timeout)
    (print_json_rows if as_json else render.as_csv if as_csv else render.as_table)(rows)
    for caveat in project._caveats(cypher):
        notice(caveat)


def _value(text: str) -> object:
    try:
        value = json.loads(text, parse_constant=str)
    except ValueError:
        return text
    # Too long for Neo4j's integers, so it is an id.
    return text if isinstance(value, int) and abs(value) >= 2**63 else value
