"""Finds what is new in a file or a folder that grows and is rotated.

A file is known by its first line and by the bytes before the place that was reached, so its name does not matter.
"""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, NamedTuple

from traitgraph.errors import InputError
from traitgraph.intake.pulling import must_wait, short_name
from traitgraph.message import Message
from traitgraph.readers import FileRead, ReadItem
from traitgraph.readers.detect import folders
from traitgraph.readers.detect.detection import LINES_SUFFIXES
from traitgraph.readers.files.parts import FilePart
from traitgraph.readers.traces.span import Span, id_or_none
from traitgraph.readers.values import limits
from traitgraph.readers.values.options import TRACE_FORMATS

_MARKED_BYTES = 4096
_TRACES_REMEMBERED = 10_000
_TRACE_ID = re.compile(rb'"trace_?(?:Id|id|ID)"\s*:\s*"([\w+/=-]{1,100})"')
_ROTATED = r"[-._]\d[\dT:._-]*"
_AFTER_THE_NAME = re.compile(rf"(\.[a-z]+){_ROTATED}(?:\.gz)?\Z")
_WHOLE_CONVERSATIONS = ("messages", "sharegpt")


class ReadFile(NamedTuple):
    """How much of one file has been read."""

    head: str
    end: int
    tail: str
    in_parts: bool
    """Whether later lines can be read without the earlier ones, and give what the whole file would."""


@dataclass
class FilesCursor:
    """How far some files have been read."""

    at: float = 0.0
    files: list[ReadFile] = field(default_factory=list)
    traces: dict[str, dict[str, int]] = field(default_factory=dict)
    """For the latest traces, by short name: where in each file, by its head, their first line is."""
    waiting: list[str] = field(default_factory=list)


class _FoundFile(NamedTuple):
    part: FilePart
    now: ReadFile
    is_lines: bool


class GrowingFiles:
    """One pass's look at a file or a folder."""

    def __init__(self, source: str, cursor: FilesCursor, wanted_format: str | None) -> None:
        self._before, self._at = cursor, time.time()
        self._traces = {name: dict(places) for name, places in cursor.traces.items()}
        self._waited, self._waiting = set(cursor.waiting), list[str]()
        self._grown = set(cursor.waiting)
        self._formats: dict[str, str] = {}
        self._has_ids: dict[str | None, bool] = {}
        self._in_conversations: set[str | None] = set()
        self._by_head: dict[str, list[ReadFile]] = {}
        for each in cursor.files:
            self._by_head.setdefault(each.head, []).append(each)
        self._files = list(self._find(source, wanted_format))
        for file in (each for each in self._files if each.is_lines):
            self._note_traces(file)

    def parts(self) -> Iterator[FilePart]:
        """Yield what is to be read: new lines, and the earlier lines of the traces that they add to."""
        places = [self._before.traces.get(name, {}) for name in self._grown]
        for file in self._files:
            start = min([file.part.start, *(each[file.now.head] for each in places if file.now.head in each)])
            if start < file.part.end:
                yield replace(file.part, start=start)

    def takes(self, spans: Sequence[Span], latest: int) -> bool:
        """Say whether a trace is to be read now: it is whole, and it is new or has grown."""
        name = short_name(spans[0].trace_id)
        if name in self._before.traces and name not in self._grown:
            return False
        if name in self._traces and must_wait(spans, latest, self._at, has_waited=name in self._waited):
            self._waiting.append(name)
            return False
        return True

    def noting(self, item: ReadItem) -> ReadItem:
        """Learn from what was read whether its file can be read in parts."""
        if isinstance(item, FileRead):
            self._formats[item.source] = item.format
        elif isinstance(item, Message):
            # Equal rows with no id are told apart by counting them, and a table's conversation by its earlier rows.
            stands_alone = bool(item.record and item.record.has_id and (item.source_id or item.conversation))
            self._has_ids[item.source] = self._has_ids.get(item.source, True) and stands_alone
            self._in_conversations.update([item.source] if item.conversation else [])
        return item

    @property
    def waiting(self) -> int:
        """The number of traces that wait for more of their spans."""
        return len(self._waiting)

    def have_moved(self) -> bool:
        """Say whether a file that was read has been replaced meanwhile, as at a rotation."""
        for file in (each for each in self._files if each.part.start < each.part.end):
            try:
                with file.part.path.open("rb") as stream:
                    if (_head_of(stream), _tail_before(stream, file.now.end)) != (file.now.head, file.now.tail):
                        return True
            except FileNotFoundError:
                return True
        return False

    @property
    def cursor(self) -> FilesCursor:
        """Where the next pass starts, once this one has been read to its end."""
        files = [each.now._replace(in_parts=self._can_be_read_in_parts(each)) for each in self._files]
        heads = {each.head for each in files if each.in_parts}
        traces = {
            name: own
            for name, places in self._traces.items()
            if (own := {head: at for head, at in places.items() if head in heads})
        }
        return FilesCursor(self._at, files, traces, self._waiting)

    def _can_be_read_in_parts(self, file: _FoundFile) -> bool:
        source = file.part.source
        if not file.is_lines or source not in self._formats:
            return file.now.in_parts
        is_whole = self._formats[source] in _WHOLE_CONVERSATIONS or source not in self._in_conversations
        return self._formats[source] in TRACE_FORMATS or (self._has_ids.get(source, file.now.in_parts) and is_whole)

    def _find(self, source: str, wanted_format: str | None) -> Iterator[_FoundFile]:
        root = Path(source).expanduser()
        if root.is_dir():
            names = {name: _AFTER_THE_NAME.sub(r"\1", name) for name in folders.files_under(root)}
            chosen = set(folders.choose(set(names.values()), wanted_format)[0])
            found = [(root / name, f"{source.rstrip('/')}/{usual}") for name, usual in names.items() if usual in chosen]
        else:
            found = [(path, source) for path in self._with_its_rotations(root)]
        for path, name in found:
            try:
                with path.open("rb") as stream:
                    yield self._look_at(
                        stream, FilePart(source=name, path=path, start=0, end=0, is_in_folder=root.is_dir())
                    )
            except FileNotFoundError:
                continue

    def _with_its_rotations(self, file: Path) -> list[Path]:
        """Return the file, after those that it has been renamed to since the last pass."""
        if not (file.is_file() or self._before.at):
            raise InputError(f"{file}: no such file or folder.")
        stem, suffix = re.escape(file.stem), re.escape(file.suffix)
        rotated = re.compile(rf"{stem}(?:{_ROTATED}{suffix}|{suffix}{_ROTATED})(?:\.gz)?")
        others = [path for path in file.parent.iterdir() if rotated.fullmatch(path.name)] if self._before.at else []

        def is_ours(path: Path) -> bool:
            with path.open("rb") as stream:
                return path.stat().st_mtime >= self._before.at or _head_of(stream) in self._by_head

        return [*sorted(filter(is_ours, others), key=lambda path: path.stat().st_mtime), file]

    def _look_at(self, stream: IO[bytes], whole: FilePart) -> _FoundFile:
        head, size = _head_of(stream), stream.seek(0, 2)
        fitting = (each for each in self._by_head.get(head, ()) if each.tail == _tail_before(stream, each.end))
        known = max(fitting, key=lambda each: each.end, default=None)
        if known and known.end == size:
            return _FoundFile(replace(whole, start=size, end=size), known, known.in_parts)
        stream.seek(0)
        first = stream.readline(limits.RECORD_CHARACTERS)
        is_lines = _is_an_object(first) or (first.startswith(b"{") and len(first) == size and _is_named_lines(whole))
        end = _end_of_whole_lines(stream, size) if is_lines else size
        in_parts = bool(known and known.in_parts)
        start = known.end if known and (in_parts or known.end == end) else 0
        return _FoundFile(
            replace(whole, start=start, end=end), ReadFile(head, end, _tail_before(stream, end), in_parts), is_lines
        )

    def _note_traces(self, file: _FoundFile) -> None:
        at = file.part.start
        with file.part.open() as lines:
            for line in lines:
                for spelled in dict.fromkeys(_TRACE_ID.findall(line)):
                    name = short_name(id_or_none(spelled.decode()) or "")
                    if name in self._before.traces:
                        self._grown.add(name)
                    places = self._traces[name] = self._traces.pop(name, {})
                    places.setdefault(file.now.head, at)
                    if len(self._traces) > _TRACES_REMEMBERED:
                        del self._traces[next(iter(self._traces))]
                at += len(line)


def _head_of(stream: IO[bytes]) -> str:
    stream.seek(0)
    return hashlib.sha256(stream.readline(_MARKED_BYTES).rstrip()).hexdigest()[:8]


def _tail_before(stream: IO[bytes], end: int) -> str:
    start = stream.seek(max(0, end - _MARKED_BYTES))
    return hashlib.sha256(stream.read(end - start)).hexdigest()[:16]


def _is_named_lines(file: FilePart) -> bool:
    return folders.suffix_of(file.source) in LINES_SUFFIXES


def _is_an_object(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _end_of_whole_lines(stream: IO[bytes], size: int) -> int:
    """Return the file's size, less a last line that is still being written."""
    start, last = size, b""
    while start and b"\n" not in last:
        start = stream.seek(max(0, start - max(_MARKED_BYTES, len(last))))
        last = stream.read(size - start)
    unended = last.rpartition(b"\n")[2]
    return size if _is_an_object(unended) else size - len(unended)
