"""`report`."""

import click

from traitgraph_cli import options
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render.words import count
from traitgraph_cli.terminal import line, notice


@click.command()
@click.argument("file", metavar="FILE.html")
@click.option(
    "--embed", type=click.IntRange(0), default=500, metavar="N", help="Hold this many messages' texts (default 500)."
)
@options.force_option
@options.judge_options
@options.filters
@options.json_option
def report(file: str, embed: int, force: bool, as_json: bool) -> None:
    """Write one web page about the scores, to send to your team.

    It needs no network and calls no judge. Its charts cover every selected message. It also holds the texts of
    some, flagged ones first: --embed 0 leaves them out.

    \b
      traitgraph report scores.html --since 30d
    """
    written = options.open_project().report(file, select=options.selection(), embed=embed, force=force)
    if as_json:
        print_json(written)
    else:
        line(f"Wrote {file} ({written.bytes / 1000:,.0f} kB), on {count(written.messages, 'message')}.")
        line(f"It holds the text of {written.embedded:,} of them.")
    for caveat in written.caveats:
        notice(caveat)
