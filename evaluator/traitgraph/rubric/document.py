"""YAML as a tree whose every value knows its file and line.

A scalar stays text until its reader asks for a number or a flag. YAML's own guesses would turn the cue `no` into
false and the label `1.10` into 1.1.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import yaml

from traitgraph.errors import InputError, did_you_mean
from traitgraph.rubric.model import Place

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MAX_DEPTH = 32
_MAX_REPEATED = 2_000_000
"""How many characters aliases may stand for. A few lines of nested aliases can stand for gigabytes."""

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_ODD_INDENT = re.compile("^ *[\u00a0\u2000-\u200b\u202f\u3000]")
_ODD_SPACE_AFTER_KEY = re.compile(r"^ *[\w.-]+:[\u00a0\u2000-\u200b\u202f\u3000]")
_GLUED_COMMENT = re.compile(r" #[^\s#]")
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_QUOTE_IT = "Put the text in double quotes, or on the lines after a >."


@dataclass(frozen=True, slots=True)
class Node:
    """A YAML value and where it was written. Its methods return it as one type, or raise an error naming the line."""

    place: Place
    name: str
    """What an error calls this value: usually its key."""
    value: "str | list[Node] | dict[str, Node] | None"

    def error(self, cause: str) -> InputError:
        """Return an error to raise, which names this value's file and line."""
        return InputError(f"{self.place}: {cause}")

    def entries(self) -> Mapping[str, "Node"]:
        """Return the value as a mapping whose keys the writer chooses."""
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self._expected('a mapping (lines of "key: value")')
        return self.value

    def fields(self, *, required: Sequence[str] = (), optional: Collection[str] = ()) -> Mapping[str, "Node"]:
        """Return the value as a mapping with fixed keys. One that is left empty counts as left out."""
        known = [*required, *optional]
        for key, node in self.entries().items():
            if key not in known:
                advice = did_you_mean(key, known) or f" The keys allowed here are: {', '.join(known)}."
                raise node.error(f'unknown key "{key}" in {self.name}.{advice}')
        fields = {key: node for key, node in self.entries().items() if node.value is not None}
        for key in required:
            if key not in fields:
                raise self.entries().get(key, self).error(f"{self.name} has no {key}.")
        return fields

    def items(self) -> Sequence["Node"]:
        """Return the value as a list."""
        if not isinstance(self.value, list):
            raise self._expected("a list, such as [a, b]")
        return self.value

    def verbatim(self) -> str:
        """Return the value as text that is not blank, with its spaces and line breaks kept."""
        if self.value is None or (isinstance(self.value, str) and not self.value.strip()):
            raise self.error(f"{self.name} is empty.")
        if not isinstance(self.value, str):
            raise self._expected("text", advice=f" {_QUOTE_IT}")
        return self.value

    def text(self) -> str:
        """Return the value as text that is not blank, and of that the `words_alone`."""
        return words_alone(self.verbatim())

    def number(self) -> float:
        """Return the value as a finite number."""
        if not (isinstance(self.value, str) and _NUMBER.fullmatch(self.value) and isfinite(float(self.value))):
            raise self._expected("a number, such as 0.5")
        # Adding zero turns -0.0 into 0.0, which would otherwise hash differently.
        return float(self.value) + 0.0

    def flag(self) -> bool:
        """Return the value as true or false, which may also be written yes, no, on or off."""
        if not isinstance(self.value, str) or self.value.lower() not in _FLAGS:
            raise self._expected("true or false")
        return _FLAGS[self.value.lower()]

    def choice(self, options: Sequence[str]) -> str:
        """Return which of the options the value is, in any letter case."""
        word = unicodedata.normalize("NFKC", self.text()).lower()
        if word not in options:
            raise self._expected(" or ".join(options), advice=did_you_mean(word, options))
        return word

    def _expected(self, kind: str, advice: str = "") -> InputError:
        match self.value:
            case str(text):
                words = " ".join(text.split())
                found = f'"{words[:40]}..."' if len(words) > 40 else f'"{words}"'
            case list():
                found = "a list"
            case dict():
                found = "a mapping"
            case _:
                found = "empty"
        return self.error(f"{self.name} must be {kind}, not {found}.{advice}")


def words_alone(text: str) -> str:
    """Return a text in one form, so that wrapping, line ends and Unicode form never make two wordings differ."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def checked_name(name: str, node: Node, kind: str) -> str:
    """Return the name of a rubric, dimension, trait or choice, or raise an error at the node if it cannot be one."""
    if not _NAME.fullmatch(name):
        raise node.error(f'"{name}" cannot name a {kind}. Start with a lower-case letter; use a-z, 0-9 and _.')
    return name


def parse_document(text: str, file: str, name: str) -> Node:
    """Return the one YAML document in `text`. Errors call the whole of it `name`."""
    if odd := _UNPRINTABLE.search(text):
        place = Place(file, text.count("\n", 0, odd.start()) + 1)
        raise InputError(f"{place}: YAML does not allow the invisible character U+{ord(odd[0]):04X}. Remove it.")
    composer = _Composer(yaml.parse(text, Loader=LOADER), file)
    try:
        return composer.document(name)
    except yaml.MarkedYAMLError as error:
        # A quote that was left open ends at the next one in the file, and only there does the syntax break.
        if error.problem_mark and (opened := composer.quotes_by_last_line.get(error.problem_mark.line)):
            raise InputError(f"{opened}: a quote that opens here runs on to a later line. Close it.") from None
        raise _syntax_error(error, text, file) from None


def refuse_cut_texts(text: str, file: str) -> None:
    """Raise an error at a sentence that runs into a word like #12, which YAML drops with the rest of its line."""
    lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text)
    for event in yaml.parse(text, Loader=LOADER) if _GLUED_COMMENT.search(text) else ():
        if isinstance(event, yaml.ScalarEvent) and not event.style and " " in event.value and (end := event.end_mark):
            rest = lines[end.line][end.column :]
            if _GLUED_COMMENT.match(rest):
                raise InputError(
                    f'{Place(file, end.line + 1)}: YAML takes "{rest.strip()[:40]}" for a comment, so the judge would '
                    f"never see it. {_QUOTE_IT} If it is a comment, put a space after the #."
                )


class _Composer:
    """Builds nodes from the parser's events. PyYAML's composer accepts duplicate keys and has no limits."""

    def __init__(self, events: Iterator[Any], file: str) -> None:
        self.quotes_by_last_line: dict[int, Place] = {}
        self._events = events
        self._file = file
        self._anchored: dict[str, tuple[Node, int]] = {}
        self._size = 0
        self._repeated = 0

    def document(self, name: str) -> Node:
        """Return the root of the one document in the events. A second document is an error."""
        root = Node(Place(self._file, 1), name, None)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, self._place(event), name, depth=0)
                if root.value is None:
                    root = node
                elif node.value is not None:
                    raise node.error("a second YAML document starts here. Remove the --- above it.")
        return root

    def _place(self, event: Any) -> Place:
        return Place(self._file, event.start_mark.line + 1)

    def _node(self, event: Any, place: Place, name: str, depth: int) -> Node:
        if isinstance(event, yaml.AliasEvent):
            return Node(place, name, self._aliased(event.anchor or "", place).value)
        if depth > _MAX_DEPTH:
            raise InputError(f"{place}: this is nested more than {_MAX_DEPTH} levels deep.")
        if event.tag is not None and not event.tag.endswith((":str", ":int", ":float", ":bool", ":map", ":seq")):
            raise InputError(f"{place}: a word that starts with ! is a tag to YAML. {_QUOTE_IT}")
        before = self._size
        self._size += 1
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            self._note_long_quote(event)
            node = Node(place, name, None if not event.style and event.value in _NULLS else event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self._node(item, self._place(item), f"an item of {name}", depth + 1) for item in self._children()]
            node = Node(place, name, items)
        else:
            node = Node(place, name, self._mapping(depth))
        if event.anchor:
            self._anchored[event.anchor] = (node, self._size - before)
        return node

    def _note_long_quote(self, event: Any) -> None:
        if event.style in ("'", '"') and event.end_mark.line > event.start_mark.line:
            self.quotes_by_last_line[event.end_mark.line] = self._place(event)

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for event in self._children():
            place = self._place(event)
            if not isinstance(event, yaml.ScalarEvent):
                raise InputError(f"{place}: a key must be a word or a number. {_QUOTE_IT}")
            key = event.value
            if _ODD_INDENT.match(key):
                raise InputError(f"{place}: this line is indented with a no-break or wide space. Use plain spaces.")
            if key in entries:
                raise InputError(f'{place}: duplicate key "{key}", first used on line {entries[key].place.line}.')
            entries[key] = self._node(next(self._events), place, key, depth + 1)
        if (merged := entries.pop("<<", None)) is not None:
            for base in merged.value if isinstance(merged.value, list) else [merged]:
                entries = {**base.entries(), **entries}
        return entries

    def _aliased(self, anchor: str, place: Place) -> Node:
        if anchor not in self._anchored:
            raise InputError(f"{place}: *{anchor} is an alias to YAML, and no &{anchor} ends before it. {_QUOTE_IT}")
        node, size = self._anchored[anchor]
        self._size += size
        self._repeated += size
        if self._repeated > _MAX_REPEATED:
            raise InputError(f"{place}: the aliases up to here stand for more than {_MAX_REPEATED:,} characters.")
        return node


def _syntax_error(error: yaml.MarkedYAMLError, text: str, file: str) -> InputError:
    problem, context = error.problem or "", error.context or ""
    # An open quote or bracket is noticed far below the line that has to be fixed.
    unclosed = "quoted scalar" in context or "flow" in context or "simple key" in context
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    lines = text.split("\n")
    index = min(mark.line if mark else 0, len(lines) - 1)
    # A key with no plain space after it reads as text, so the parser may fail only on the next line.
    if index and _ODD_SPACE_AFTER_KEY.match(lines[index - 1]):
        index -= 1
    line = lines[index]
    if line.startswith("```"):
        cause = "this is a Markdown code fence, not YAML. Remove it, and the one that closes it."
    elif _ODD_SPACE_AFTER_KEY.match(line):
        cause = "a no-break or wide space follows the colon. Use a plain space."
    elif "\t" in line[: len(line) - len(line.lstrip())]:
        cause = "this line is indented with a tab. YAML allows only spaces."
    elif _ODD_INDENT.match(line):
        cause = "this line is indented with a no-break or wide space. Use plain spaces."
    elif "mapping values are not allowed" in problem:
        cause = f"YAML found a colon inside a text, or this line is indented too far. {_QUOTE_IT}"
    elif "escape" in problem or "hexdecimal" in problem:
        cause = "a backslash starts an escape inside double quotes. Double it, or use single quotes."
    elif "simple key" in context:
        cause = 'this line is not "key: value". If it continues a text, indent it further.'
    elif unclosed:
        cause = f"a quote or bracket that opens here is not closed, or a comma is missing ({problem})."
    else:
        cause = (
            f"this is not valid YAML ({problem}). Check the indentation, and quote a text that starts with a symbol."
        )
    return InputError(f"{Place(file, index + 1)}: {cause}")
