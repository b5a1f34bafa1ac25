"""Changes single values in a YAML text, and leaves every other character as it is.

A library that loads and dumps YAML would also re-indent and re-wrap what nobody touched. This takes only the positions
from the parser, and splices.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from traitgraph.rubric.document import LOADER

_NARROWEST, _WIDEST = 80, 120
_INDENT = 2
_PLAIN = re.compile(r"[^\W\d_](?:(?!: | #).)*(?<!:)")
_WORDS_OF_YAML = ("null", "true", "false", "yes", "no", "on", "off")


@dataclass(kw_only=True)
class _Located:
    """A value, and where it stands in the text."""

    kind: Literal["scalar", "alias", "mapping", "sequence"]
    start: int
    end: int
    column: int
    in_flow: bool
    """Whether it stands between brackets or, for a collection, has them."""
    text: str = ""
    style: str | None = None
    children: list["_Located"] = field(default_factory=list)

    @property
    def entries(self) -> dict[str, tuple["_Located", "_Located"]]:
        """Each key and its value, by the key's text."""
        pairs = zip(self.children[::2], self.children[1::2], strict=True) if self.kind == "mapping" else ()
        return {key.text: (key, value) for key, value in pairs}


class YamlText:
    """A YAML text under edit. A path is the keys that lead to a mapping, and one that leads to none is a `KeyError`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._width = min(_WIDEST, max(_NARROWEST, *map(len, text.split("\n"))))

    def keys(self, path: Sequence[str]) -> list[str]:
        """Return the keys that are written out in a mapping, in their order."""
        return list(self._mapping(path).entries)

    def add_key(self, path: Sequence[str], key: str, beside: str, *, before: bool = False) -> None:
        """Add a key with no value, after one of the mapping's keys or before it."""
        mapping = self._mapping(path)
        neighbour, value = mapping.entries[beside]
        gap = ", " if mapping.in_flow else "\n" + " " * neighbour.column
        if before:
            self._splice(neighbour.start, neighbour.start, f"{key}: {gap}" if mapping.in_flow else f"{key}:{gap}")
        elif mapping.in_flow:
            self._splice(value.end, value.end, f"{gap}{key}: ")
        else:
            self._add_lines(value.end, f"{gap}{key}:")

    def add_entries(self, path: Sequence[str], entries: Mapping[str, object]) -> None:
        """Add keys with their values at the end of a mapping."""
        mapping = self._mapping(path)
        key, value = mapping.children[-2:]
        if mapping.in_flow:
            self._splice(value.end, value.end, f", {json.dumps(entries, ensure_ascii=False)[1:-1]}")
        else:
            self._add_lines(value.end, "\n" + textwrap.indent(as_block(entries), " " * key.column).rstrip())

    def add_item(self, path: Sequence[str], key: str, item: str) -> None:
        """Add a word at the end of a key's list."""
        listed = self._mapping(path).entries[key][1]
        last = listed.children[-1]
        if listed.in_flow:
            self._splice(last.end, last.end, f", {item}")
        else:
            self._add_lines(last.end, "\n" + self.text[self.text.rfind("\n", 0, last.start) + 1 : last.start] + item)

    def set_text(self, path: Sequence[str], key: str, text: str) -> None:
        """Give a key a text, in the style of its old one where that can hold it. Line breaks may stand for spaces."""
        name, old = self._mapping(path).entries[key]
        if old.style in (">", "|"):
            first = self.text.index("\n", old.start) + 1
            body = self.text[first : old.end].lstrip("\n")
            indent = " " * (len(body) - len(body.lstrip(" ")))
            self._splice(first, old.end, self._wrapped(text, indent, indent))
            return
        start, lead = (old.start, "") if old.end > old.start else self._place_for_value(name)
        written = _quoted(text, old)
        if not old.in_flow:
            taken = " " * (start - self.text.rfind("\n", 0, start) - 1 + len(lead))
            indent = " " * (name.column + _INDENT if "\n" not in self.text[name.end : start] else old.column)
            written = self._wrapped(written, taken, indent).lstrip(" ")
        self._splice(start, max(start, old.end), lead + written)

    def make_mapping(self, path: Sequence[str], key: str, keys: Sequence[str]) -> bool:
        """Make a key's value a mapping that is written out, and say whether it lost its texts on the way.

        A list's items become keys. Nothing, or an alias, gives way to `keys`. None of the new keys has a value.
        """
        name, old = self._mapping(path).entries[key]
        indent = " " * (name.column + _INDENT)
        if old.kind == "mapping" and old.children:
            return False
        if old.kind == "sequence" and old.in_flow:
            self._splice(old.start, old.end, f"{{{self.text[old.start + 1 : old.end - 1]}}}")
        elif old.kind == "sequence":
            for item in reversed(old.children):
                self._splice(self.text.rfind("\n", 0, item.start) + 1, item.end, f"{indent}{item.text}:")
        elif name.in_flow:
            start, lead = (old.start, "") if old.end > old.start else self._place_for_value(name)
            self._splice(start, max(start, old.end), f"{lead}{{{', '.join(keys)}}}")
        else:
            self._add_lines(old.end, "".join(f"\n{indent}{each}:" for each in keys))
            self._splice(len(self.text[: old.start].rstrip(" ")), old.end, "")
        return True

    def _mapping(self, path: Sequence[str]) -> _Located:
        events = yaml.parse(self.text, Loader=LOADER)
        roots = (self._located(each, events, in_flow=False) for each in events if isinstance(each, yaml.NodeEvent))
        found = next(each for each in roots if each.kind == "mapping")
        for key in path:
            found = found.entries[key][1]
        if found.kind != "mapping":
            raise KeyError(path[-1])
        return found

    def _located(self, event: Any, events: Iterator[Any], *, in_flow: bool) -> _Located:
        start, end = event.start_mark.index, event.end_mark.index
        found = _Located(kind="alias", start=start, end=end, column=event.start_mark.column, in_flow=in_flow)
        if isinstance(event, yaml.ScalarEvent):
            found.kind, found.text, found.style = "scalar", event.value, event.style or None
            found.end = start + len(self.text[start:end].rstrip())
        elif isinstance(event, yaml.CollectionStartEvent):
            found.kind = "mapping" if isinstance(event, yaml.MappingStartEvent) else "sequence"
            found.in_flow = bool(event.flow_style)
            while not isinstance(event := next(events), yaml.CollectionEndEvent):
                found.children.append(self._located(event, events, in_flow=found.in_flow))
            closing: Any = event.end_mark
            found.end = closing.index if found.in_flow else found.children[-1].end
        return found

    def _place_for_value(self, key: _Located) -> tuple[int, str]:
        """Return where the value of a key that has none would start, and what must come before it."""
        colon = re.compile(r" *:( (?=[,}]))?").match(self.text, key.end)
        return (colon.end(), "" if colon[1] else " ") if colon else (key.end, ": ")

    def _add_lines(self, after: int, lines: str) -> None:
        """Add lines below the one that holds this position, so that a comment on it stays where it is."""
        end = (self.text + "\n").index("\n", after)
        self._splice(end, end, lines)

    def _wrapped(self, text: str, first: str, rest: str) -> str:
        return textwrap.fill(
            text,
            self._width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]


def as_block(entries: Mapping[str, object]) -> str:
    """Return a mapping as YAML, in the order of its keys and with short lists in brackets."""
    return yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, default_flow_style=None, width=_NARROWEST + 20)


def _quoted(text: str, old: _Located) -> str:
    if old.style == "'":
        return "'" + text.replace("'", "''") + "'"
    breaks_flow = old.in_flow and re.search(r"[,\[\]{}:?]", text)
    if old.style is None and _PLAIN.fullmatch(text) and not breaks_flow and text.lower() not in _WORDS_OF_YAML:
        return text
    return json.dumps(text, ensure_ascii=False)
