"""`review`."""

import sys

import click

from traitgraph_cli import options
from traitgraph_cli.terminal import line, notice


@click.command()
@click.option("--no-open", is_flag=True, help="Only print the address.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free one.")
@options.judge_options
def review(no_open: bool, port: int) -> None:
    """Read, label and correct scores in your browser.

    It serves the store on this machine only, until Ctrl-C, and calls no judge. The address holds a random token,
    without which nobody gets in.

    \b
      traitgraph review --port 8400 --no-open
    """
    import threading
    import webbrowser

    from traitgraph_cli.review.server import ReviewServer

    project = options.open_project()
    with ReviewServer(project, port) as server:
        # Reaches the store now, so that the first page is quick and a wrong NEO4J_URI is reported here.
        project.runs()
        line(f"The review is at {server.address}")
        notice("Every answer is stored at once. Ctrl-C stops the server.")
        if not no_open:
            # A browser that runs in the terminal would not return before it had been served.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        # An estimate keeps one thread busy for seconds. A save must not wait 5 ms for it at each of its round trips.
        sys.setswitchinterval(0.0002)
        server.wait()
