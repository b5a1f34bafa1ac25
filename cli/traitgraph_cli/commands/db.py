"""`db`: the private server, and the store on any server."""

import shlex
from pathlib import Path

import click

from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render.words import count
from traitgraph_cli.terminal import line, say


@click.group()
def db() -> None:
    """Start, stop, back up or browse the database.

    With NEO4J_URI unset, a private server starts by itself whenever a command needs it, so none of this is required.
    """


@db.command()
@options.json_option
def start(as_json: bool) -> None:
    """Start the private server, and keep it until `db stop`."""
    database = options.open_project().database
    database.start()
    found = database.status()
    print_json(found) if as_json else line(f"Neo4j is running at {found.uri} until `traitgraph db stop`.")


@db.command()
@options.json_option
def stop(as_json: bool) -> None:
    """Stop the private server. Its data stays."""
    stopped = options.open_project().database.stop()
    print_json({"stopped": stopped}) if as_json else line("Stopped." if stopped else "No private server is running.")


@db.command()
@options.json_option
def status(as_json: bool) -> None:
    """Say where the store is and whether its server is up. Starts nothing."""
    found = options.open_project().database.status()
    if as_json:
        print_json(found)
    elif found.running:
        until = " until `traitgraph db stop`" if found.kept else " until it is idle" if found.private else ""
        line(f"Neo4j {found.version} is running at {found.uri}{until}.")
        line(f"It holds {count(found.messages or 0, 'message')}" + (f" in {found.folder}." if found.folder else "."))
        if found.pending_migrations:
            line(f"{count(len(found.pending_migrations), 'migration')} will be applied on first use.")
    elif found.exists:
        line(f"The private server is stopped. Its data is in {found.folder}.")
    else:
        line("There is no store here yet. `traitgraph ingest FILE` makes one.")


@db.command()
@options.json_option
def env(as_json: bool) -> None:
    """Print the NEO4J_* lines that other clients need.

    They include the password. A private server that is stopped is started.

    \b
      traitgraph db env > neo4j.env
    """
    variables = options.open_project().database.variables()
    if as_json:
        print_json(variables)
    for name, value in () if as_json else variables.items():
        line(f"{name}={shlex.quote(value)}")


@db.command()
@options.json_option
def migrate(as_json: bool) -> None:
    """Create the store, or bring it up to date. Other commands do so too."""
    applied = options.open_project().database.migrate()
    if as_json:
        print_json({"applied": applied})
    else:
        say(f"Applied {', '.join(applied)}." if applied else "The store is up to date.")


@db.command()
@options.json_option
def unpin(as_json: bool) -> None:
    """Forget the store's default models.

    A store keeps the first models that answered, for every command that names none. After this, it keeps the next.
    """
    pinned = options.open_project().database.unpin()
    if as_json:
        print_json({"unpinned": pinned})
    elif pinned:
        say(f"Unpinned {', '.join(each['model'] for each in pinned.values())}.")
        suggest("rescore --model NAME")
    else:
        say("No model is pinned.")


@db.command()
@click.option("--no-open", is_flag=True, help="Only print the address.")
def browse(no_open: bool) -> None:
    """Open Neo4j Browser on the private server.

    Restarts the server if it was running without its web port. The page can reach no other host.
    """
    import webbrowser

    url = options.open_project().database.browse()
    line(f"Neo4j Browser is at {url}")
    line("Sign in as neo4j, with the password that `traitgraph db env` prints.")
    if not no_open:
        webbrowser.open(url)


@db.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Overwrite FILE.")
@options.json_option
def backup(file: Path, force: bool, as_json: bool) -> None:
    """Write the store, with all its history, to FILE.

    This works on any server, while it runs. FILE holds nothing that was deleted, and only you can read it.
    """
    options.open_project().database.backup(file, overwrite=force)
    size = file.stat().st_size
    print_json({"file": file, "bytes": size}) if as_json else line(f"Wrote {file} ({size / 10**6:.1f} MB).")


@db.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.yes_option
@options.json_option
def restore(file: Path, yes: bool, as_json: bool) -> None:
    """Make the backup in FILE the store, on any server.

    Asks before it replaces one. If FILE cannot be loaded, the old store stays.
    The private server also takes a Neo4j dump.
    """
    database = options.open_project().database
    if database.would_replace and not yes:
        otherwise = "there is a store here already. Pass --yes to replace it."
        paying.confirm("Replace the store that is here, with all its scores?", otherwise=otherwise)
    database.restore(file, overwrite=True)
    found = database.status()
    print_json(found) if as_json else line(f"Restored {count(found.messages or 0, 'message')} from {file}.")
