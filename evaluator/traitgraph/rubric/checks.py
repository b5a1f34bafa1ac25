"""Reads a trait's `check`: a pass or fail that code works out. `judges/code.py` runs them."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING, NoReturn, cast

from traitgraph.rubric.document import Node
from traitgraph.rubric.model import Check, CheckKind

if TYPE_CHECKING:
    import jsonschema_rs
    import regex

_WITH_ARGUMENT = ("json_schema", "regex", "no_regex", "equals", "python")
# Compiling writes out every repeat, so a short pattern can take minutes and gigabytes.
_MOST_REPEATS = 100_000


def read_check(node: Node, read_file: Callable[[str, Node], str]) -> Check:
    """Return the check that a node describes. `read_file` gives the text of a file that it names."""
    if isinstance(node.value, str):
        if node.text() != "json":
            raise node.error(f"a check is json, or one of {', '.join(_WITH_ARGUMENT)} as in {{regex: 'order \\d+'}}.")
        return Check(kind="json")
    given = node.fields(optional=_WITH_ARGUMENT)
    if len(given) != 1:
        raise node.error(f"a check has exactly one of {', '.join(_WITH_ARGUMENT)}. Make a trait for each.")
    ((kind, argument),) = given.items()
    try:
        return _check(cast(CheckKind, kind), argument, read_file)
    except ValueError as error:
        raise argument.error(f"{kind} cannot be used: {str(error).splitlines()[0].rstrip('.')}.") from None


def _check(kind: CheckKind, argument: Node, read_file: Callable[[str, Node], str]) -> Check:
    if kind == "equals":
        return Check(kind=kind, argument=argument.choice(["reference"]))
    if kind == "json_schema":
        source = read_file(argument.text(), argument)
        schema_validator(source)
        return Check(kind=kind, source=source)
    if kind == "python":
        file, _, function = argument.text().rpartition(":")
        if not file or not function.isidentifier():
            raise ValueError("write it as FILE:FUNCTION, such as checks.py:is_polite")
        return Check(kind=kind, argument=function, source=read_file(file, argument))
    # A pattern that is written after | or > ends in a line break that is not meant as part of it.
    pattern = argument.verbatim().removesuffix("\n")
    compiled_pattern(pattern)
    return Check(kind=kind, argument=pattern)


@lru_cache(maxsize=256)
def compiled_pattern(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern with the `regex` library, whose searches take a time limit. Raises `ValueError`."""
    import regex

    of_groups, of_any = (
        [max(1, int(n)) for n in re.findall(rf"{start}\{{\s*(\d+)", pattern)] for start in (r"\)\s*", r"[^)]")
    )
    if prod(of_groups) * max(of_any, default=1) > _MOST_REPEATS:
        raise ValueError(f"its counts in braces multiply to more than {_MOST_REPEATS:,}")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(str(error)) from None


@lru_cache(maxsize=64)
def schema_validator(source: str) -> "jsonschema_rs.Validator":
    """Return a validator for a JSON Schema's text. A `$ref` to any other file or address raises `ValueError`."""
    import jsonschema_rs

    def fetch_nothing(uri: str) -> NoReturn:
        raise ValueError("a schema may refer only to parts of itself")

    try:
        schema = json.loads(source)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the file is not JSON ({error})") from None
    if not isinstance(schema, dict):
        raise ValueError("the file does not hold a JSON object")
    return jsonschema_rs.validator_for(schema, retriever=fetch_nothing)
