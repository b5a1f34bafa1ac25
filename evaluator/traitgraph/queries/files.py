"""A query and its header: the ready-made ones, a user's own file, or plain Cypher.

The header is the comment that opens the text. Its first line is the purpose, and these lines have a meaning:

    // $agent  a parameter that must be given
    // $top = 20  one with a default, whose type it takes; `null` makes it optional
    // $by = day|week  one with choices, of which the first is the default
    // No rows: what an empty answer means.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from math import isfinite
from pathlib import Path
from typing import IO

from traitgraph.errors import InputError, did_you_mean
from traitgraph.store.reading.user_cypher import ready_made

AGENTS = ("agent", "other")
"""The parameters that name an agent."""

_NAMES = (*AGENTS, "conversation", "rubric")
_DECLARATION = re.compile(r'\$(\w+)(?:\s*=\s*("[^"]*"|\S+))?(?:\s{2,}(.*))?')
_IF_EMPTY = "No rows:"
_LARGEST = 2**63 - 1


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """A parameter that a query's header declares."""

    purpose: str
    required: bool
    default: object = None
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Query:
    """Some Cypher, with what its header says about it."""

    name: str | None
    """The name of a ready-made query, or `None` for the user's own."""
    cypher: str
    purpose: str = ""
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    if_empty: str | None = None

    def uses(self, parameter: str) -> bool:
        """Say whether the Cypher mentions a parameter."""
        return re.search(rf"\${re.escape(parameter)}\b", self.cypher) is not None

    def value_from_text(self, name: str, text: str) -> object:
        """Return the value of a parameter that was typed. Names stay text; anything undeclared is JSON if it can be."""
        declared = self.parameters.get(name)
        is_text = (name in _NAMES or isinstance(declared.default, str)) if declared else name == "agent"
        return text if is_text else _literal(text)

    def bind(self, given: Mapping[str, object]) -> dict[str, object]:
        """Return the values given, checked against the header, and the defaults of the rest."""
        for name in given:
            if self.parameters and name not in self.parameters and (self.name or not self.uses(name)):
                advice = did_you_mean(name, self.parameters) or f" It takes: {', '.join(self.parameters)}."
                raise InputError(f'{self.name or "the query"} has no parameter "{name}".{advice}')
            if self.name and not self.parameters:
                raise InputError(f'{self.name} has no parameter "{name}". It takes none.')
        values = dict(given)
        for name, declared in self.parameters.items():
            if values.get(name) is not None:
                values[name] = self._checked(name, declared, values[name])
            elif declared.required:
                raise InputError(f"{self.name or 'the query'} needs --param {name}=... ({declared.purpose}).")
            else:
                values[name] = declared.default
        return values

    def _checked(self, name: str, declared: Parameter, value: object) -> object:
        if declared.choices and value not in declared.choices:
            advice = did_you_mean(str(value), declared.choices) or f" Give one of: {', '.join(declared.choices)}."
            raise InputError(f'{name} cannot be "{value}".{advice}')
        if self.name and isinstance(declared.default, int):
            if type(value) is not int or not 0 < value < 2**31:
                raise InputError(f'{name} takes a whole number from 1 to {2**31 - 1:,}, not "{value}".')
            return value
        return str(value) if self.name or name in _NAMES else value


def library() -> list[Query]:
    """Return the ready-made queries."""
    return [parse(cypher, name) for name, cypher in ready_made().items()]


def find_query(query: str | Path | IO[bytes]) -> Query:
    """Return the query that a name, a file, standard input or some Cypher stands for. One word is a name."""
    if not isinstance(query, str | Path):
        return parse(_decoded(query.read(), "standard input"))
    if isinstance(query, Path) or re.fullmatch(r"\S+\.(?:cypher|cql)", query, re.I) or _is_file(query):
        return parse(_decoded(_contents(Path(query)), str(query)))
    if not re.fullmatch(r"[\w-]+", query):
        return parse(query)
    known = ready_made()
    if query not in known:
        advice = did_you_mean(query, known) or " `traitgraph query --list` lists them."
        raise InputError(f'there is no query named "{query}".{advice}')
    return parse(known[query], query)


def _decoded(contents: bytes, origin: str) -> str:
    try:
        return contents.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{origin} is not UTF-8 text.") from None


def parse(cypher: str, name: str | None = None) -> Query:
    """Read a query's header."""
    if not cypher.strip():
        raise InputError("the query is empty.")
    comments = takewhile(lambda line: line.startswith("//"), cypher.lstrip().splitlines())
    header = [line.removeprefix("//").strip() for line in comments]
    declarations = [found for line in header if (found := _DECLARATION.fullmatch(line))]
    return Query(
        name=name,
        cypher=cypher,
        purpose=header[0] if header else "",
        parameters={found[1]: _parameter(found[2], found[3] or "no description") for found in declarations},
        if_empty=next((line for line in header if line.startswith(_IF_EMPTY)), None),
    )


def _parameter(default: str | None, purpose: str) -> Parameter:
    if default is None:
        return Parameter(purpose=purpose, required=True)
    if re.fullmatch(r"\w+(?:\|\w+)+", default):
        choices = tuple(default.split("|"))
        return Parameter(purpose=purpose, required=False, default=choices[0], choices=choices)
    return Parameter(purpose=purpose, required=False, default=_literal(default))


def _literal(text: str) -> object:
    def whole(digits: str) -> int | str:
        # Too long for Neo4j's integers, so it is an id.
        return int(digits) if len(digits) <= 20 and abs(int(digits)) <= _LARGEST else digits

    def fraction(digits: str) -> float | str:
        return float(digits) if isfinite(float(digits)) else digits

    try:
        return json.loads(text, parse_constant=str, parse_int=whole, parse_float=fraction)
    except ValueError:
        return text


def _is_file(text: str) -> bool:
    """Say whether this is a path with spaces in it, and not Cypher that ends in a property's name."""
    try:
        return text.lower().endswith((".cypher", ".cql")) and Path(text).is_file()
    except (OSError, ValueError):
        return False


def _contents(path: Path) -> bytes:
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
