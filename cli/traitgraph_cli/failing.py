"""How a command says that it failed: in words on stderr, by its exit code, and under `--json` in a document."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NoReturn

import click

from traitgraph import InputError, QueryError, ServiceError, StoreError, TraitgraphError
from traitgraph_cli import as_json, terminal

_REMEDIES = {
    "usage": "Correct the command. `traitgraph COMMAND --help` lists its options.",
    "input": "Correct the file, rubric, setting or argument that the message names, and repeat the command.",
    "query": "Correct the Cypher. `traitgraph query --list` has ready-made queries.",
    "store": "Put right what the message names, and repeat the command. `traitgraph db status` describes the server.",
    "service": "Check the service's address and key, and repeat the command.",
    "file": "Check the file's path, its permissions and the room on its disk.",
    "interrupted": "Repeat the command to carry on. Answers that were saved are not paid for again.",
    "other": "Put right the cause, and repeat the command.",
}
# A subclass comes before its base.
_KINDS = {InputError: "input", QueryError: "query", StoreError: "store", ServiceError: "service", OSError: "file"}
_WANTS_JSON = "failing.wants_json"


def note_arguments(context: click.Context, arguments: Sequence[str]) -> None:
    """Remember whether `--json` was given, which a command that cannot be parsed does not tell."""
    context.meta[_WANTS_JSON] = "--json" in takewhile(lambda word: word != "--", arguments)


def fail(context: click.Context, error: TraitgraphError | OSError) -> NoReturn:
    """Report an error and exit: with 2 if the user's input was wrong, else with 1."""
    kind = next((kind for base, kind in _KINDS.items() if isinstance(error, base)), "other")
    message = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error)
    terminal.error(message)
    describe(context, kind, message)
    context.exit(2 if kind in ("input", "query") else 1)


def describe_an_early_end(context: click.Context, exit_code: int) -> None:
    """Give a document to a command that has given its reasons on stderr, and ends with no result."""
    if exit_code == 130:
        describe(context, "interrupted", "Interrupted.")
    else:
        describe(context, "other", "The command ended with no result. The cause is on standard error.")


def describe(context: click.Context, kind: str, message: str) -> None:
    """Print an error as the document of `--json`, unless a result has been printed or begun."""
    if context.meta.get(_WANTS_JSON) and not as_json.has_printed(context):
        as_json.print_json({"error": {"kind": kind, "message": message, "remedy": _REMEDIES[kind]}})
