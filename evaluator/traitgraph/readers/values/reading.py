"""What reading a file gives besides messages, and the ways in which it can fail."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from traitgraph.errors import InputError
from traitgraph.message import Message
from traitgraph.readers.values.options import ReadOptions


@dataclass(frozen=True)
class Rejected:
    """A row, line or conversation that could not be read. The rest of its file was."""

    source: str
    where: str
    cause: str


@dataclass(frozen=True)
class FileRead:
    """Comes after the last message of each file, also when there was none."""

    source: str
    format: str
    mapping: Mapping[str, str]
    messages: int
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Record:
    """One row or JSON value, and its place in the file."""

    where: str
    value: object


MessageOrRejection: TypeAlias = Message | Rejected
"""What the reader of one format yields."""

ReadItem: TypeAlias = Message | Rejected | FileRead
"""What `read` yields."""


class BadRecord(Exception):
    """One record is wrong. The text is the cause, for a `Rejected`."""


class UnknownFormat(InputError):
    """The file holds no messages in any known form: an error if it was named, passed over in a folder."""


@dataclass
class Reading:
    """The reading of one file: readers note here what they found out about it."""

    source: str
    options: ReadOptions
    format: str = "empty"
    mapping: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def reject(self, where: str, cause: object) -> Rejected:
        return Rejected(self.source, where, str(cause))

    def finished(self, messages: int) -> FileRead:
        return FileRead(self.source, self.format, self.mapping, messages, tuple(self.notices))


def quoted(value: object) -> str:
    """A value from a file as it may appear in an error: short, and with no control characters."""
    text = str(value)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:60])
    return f'"{shown}…"' if len(text) > 60 else f'"{shown}"'


def listed(names: Iterable[object], most: int = 30) -> str:
    shown = [quoted(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "") or "none"
