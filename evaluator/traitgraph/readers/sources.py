"""Opens what the user named (files, folders, archives, standard input, Python rows) and reads each in turn."""

import io
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import IO

from traitgraph.errors import InputError
from traitgraph.message import Message, MissingReply
from traitgraph.readers.chats import inspect_log
from traitgraph.readers.detect import folders
from traitgraph.readers.detect.detection import read_text_file
from traitgraph.readers.detect.records import read_grid, read_once, read_records
from traitgraph.readers.files import parquet
from traitgraph.readers.files.decoding import as_declared
from traitgraph.readers.files.parts import FilePart, Pulled
from traitgraph.readers.files.unpacking import Archive, Opener, open_gzip
from traitgraph.readers.tables import workbook
from traitgraph.readers.tables.columns import NoContentColumn
from traitgraph.readers.traces.assembling import assemble
from traitgraph.readers.values import overrides, storable
from traitgraph.readers.values.options import ReadOptions
from traitgraph.readers.values.reading import (
    FileRead,
    MessageOrRejection,
    Reading,
    ReadItem,
    Record,
    Rejected,
    UnknownFormat,
    listed,
)
from traitgraph.readers.values.scratch import Scratch
from traitgraph.readers.values.storable import well_formed

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"%PDF-": "a PDF. Save its text as .txt",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard. Unpack it first",
    b"\xfd7zXZ": "packed with xz. Unpack it first",
    b"BZh91AY": "packed with bzip2. Unpack it first",
}
# A zip of gzipped files is usual. An archive can also hold itself, without end.
_PACKING_DEPTH = 3


class _ReadJob:
    """The reading of one input, which may be many files."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self._scratch, self._numbers = Scratch(encrypts=not options.keep_secrets), count()
        self._agent, self._meta = storable.name(options.set.get("agent")), overrides.meta_to_set(options)
        self._with_spans: list[Reading] = []
        self._holding_back: list[Reading] = []

    def start(self, source: str, format: str = "empty") -> Reading:
        """Return the `Reading` for the next file."""
        number = next(self._numbers)
        return Reading(source, self.options, format, named_agent=self._agent, scratch=self._scratch, number=number)

    def counted(self, reading: Reading, items: Iterable[MessageOrRejection]) -> Iterator[ReadItem]:
        """Yield a file's items and then its summary, which for a file of spans must wait for `traced`."""
        messages = 0
        for item in items:
            messages += isinstance(item, Message)
            if reading.gaps.are_waiting:
                yield from self._gaps(reading)
            yield self._as_asked(reading, item)
        yield from self._gaps(reading)
        if reading.holds_spans:
            reading.redactor.forget()
            self._with_spans.append(reading)
        elif reading.held_back:
            self._holding_back.append(reading)
        else:
            yield reading.finished(messages)

    def held_back(self) -> Iterator[ReadItem]:
        """Yield the messages that have waited for the rest of the input."""
        for reading in self._holding_back:
            messages, reading.held_back = reading.held_back() if reading.held_back else (), None
            yield from self.counted(reading, messages)

    def traced(self) -> Iterator[ReadItem]:
        """Yield what the files of spans hold. It comes last, since a trace may be spread over them all."""
        messages: Counter[int] = Counter()
        latest = None
        for reading, item in assemble(self._with_spans) if self._with_spans else ():
            # All the files are open at once, and memory must not grow with their number.
            if latest and latest is not reading:
                latest.redactor.forget()
            latest = reading
            messages[reading.number] += isinstance(item, Message)
            yield self._as_asked(reading, item)
        for reading in self._with_spans:
            yield from self._gaps(reading)
            reading.redactor.forget()
            yield reading.finished(messages[reading.number])

    def _gaps(self, reading: Reading) -> Iterator[MissingReply]:
        for gap in reading.gaps.take():
            gap = replace(gap, meta=overrides.meta_as_asked(reading, gap.meta, self._meta))
            yield reading.redactor.gap(overrides.with_case(reading, gap))

    def _as_asked(self, reading: Reading, item: MessageOrRejection) -> MessageOrRejection:
        """Return the item as the options want it, and without its secrets. Every message passes through here."""
        if isinstance(item, Rejected):
            return item
        left_out = item.evidence if reading.options.no_context else None
        message = overrides.with_case(reading, overrides.as_asked(reading, item, self._meta))
        return reading.redactor.message(message, left_out=left_out)


def read(
    sources: Iterable[str | Path | FilePart | Pulled | Mapping[str, object]], options: ReadOptions
) -> Iterator[ReadItem]:
    """Yield the messages of files, folders, `-` (standard input), and rows or conversations given as dicts.

    A bad row gives a `Rejected`, an empty reply or a crashed trial a `Gap`, and each file ends with a `FileRead`.
    A file that cannot be read raises `InputError`.
    """
    job = _ReadJob(options)
    for are_rows, stretch in groupby(
        sources, lambda source: not isinstance(source, str | os.PathLike | FilePart | Pulled)
    ):
        if are_rows:
            reading = job.start("python", "rows")
            rows = (Record(f"item {number}", _without_arrays(row)) for number, row in enumerate(stretch, 1))
            yield from job.counted(reading, read_once(reading, rows))
        else:
            for source in stretch:
                if isinstance(source, Pulled):
                    reading = job.start(source.source)
                    records = (Record(f"record {number}", each) for number, each in enumerate(source.records, 1))
                    yield from job.counted(reading, read_once(reading, records))
                else:
                    yield from _read_part(source, job) if isinstance(source, FilePart) else _read_path(str(source), job)
    yield from job.held_back()
    yield from job.traced()


def _without_arrays(row: object) -> object:
    """Return the row with NumPy's values as Python's.

    The rows of a data frame hold NumPy's numbers and arrays, which compare and print unlike Python's.
    """
    if not isinstance(row, Mapping):
        return row
    return {key: value.tolist() if hasattr(value, "tolist") else value for key, value in row.items()}


def _read_path(given: str, job: _ReadJob) -> Iterator[ReadItem]:
    source = "stdin" if given == "-" else well_formed(given)
    if not given or "\0" in given:
        raise InputError(f"{given!r} is not the name of a file.")
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path.expanduser raises on a name such as ~$book.xlsx)
    try:
        if given == "-":
            with _spooled(_standard_input()) as copy:
                yield from _read_file(source, copy, job)
        elif path.is_dir():
            yield from _read_many(
                source,
                folders.files_under(path),
                lambda name, member: _read_file(member, path / name, job),
                job,
                "folder",
            )
        elif path.is_file():
            yield from _read_file(source, path, job)
        else:
            with path.open("rb") as pipe, _spooled(pipe) as copy:
                yield from _read_file(source, copy, job)
    except FileNotFoundError:
        raise InputError(f"{source}: no such file or folder.") from None
    except OSError as error:
        raise InputError(f"{well_formed(str(error.filename or source))} cannot be read: {error.strerror}.") from None


def _read_part(part: FilePart, job: _ReadJob) -> Iterator[ReadItem]:
    items = _read_bytes(part.source, part.open, part.end - part.start, job, depth=0)
    for item in _unless_unknown(part.source, items) if part.is_in_folder else items:
        if isinstance(item, Rejected) and part.start:
            yield replace(item, where=f"{item.where} after byte {part.start:,}")
        else:
            yield item


def _standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise InputError("There is no standard input to read.")
    # A notebook replaces standard input with an object that has only text.
    return getattr(sys.stdin, "buffer", None) or io.BytesIO(well_formed(sys.stdin.read()).encode())


@contextmanager
def _spooled(stream: IO[bytes]) -> Iterator[Path]:
    """Yield the path of a temporary copy of the stream.

    A pipe can be read only once, and telling its encoding and format takes more than one pass.
    """
    with tempfile.TemporaryDirectory(prefix="traitgraph-") as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield copy


def _read_file(source: str, path: Path, job: _ReadJob) -> Iterator[ReadItem]:
    return _read_bytes(source, lambda: path.open("rb"), path.stat().st_size, job, depth=0)


def _read_bytes(source: str, opener: Opener, size: int, job: _ReadJob, depth: int) -> Iterator[ReadItem]:
    with opener() as stream:
        magic = stream.read(512)
    if magic.startswith((_GZIP, *_ZIP)) and depth == _PACKING_DEPTH:
        raise InputError(f"{source} is packed more than {_PACKING_DEPTH} times over. Unpack it first.")
    if magic.startswith(_GZIP):
        yield from _read_bytes(source, partial(open_gzip, source, opener, size), size, job, depth + 1)
    elif magic.startswith(_ZIP) and depth:
        with opener() as stream, _spooled(stream) as copy, copy.open("rb") as seekable:
            yield from _read_zip(source, seekable, job, depth + 1)
    elif magic.startswith(_ZIP):
        with opener() as stream:
            yield from _read_zip(source, stream, job, depth + 1)
    elif magic.startswith(parquet.MAGIC) and depth:
        with opener() as stream, _spooled(stream) as copy:
            yield from _read_file(source, copy, job)
    elif magic.startswith(parquet.MAGIC):
        yield from _read_parquet(source, opener, job)
    elif magic and job.options.format == "parquet":
        raise UnknownFormat(f"{source} is not a Parquet file.")
    elif kind := next((kind for mark, kind in _UNREAD.items() if magic.startswith(mark)), None):
        raise UnknownFormat(f"{source} is {kind}.")
    elif magic[257:263] in (b"ustar\0", b"ustar ") and b"\0" in magic[:257]:
        raise UnknownFormat(f"{source} is a tar archive. Unpack it first.")
    elif magic and job.options.format == "xlsx":
        raise UnknownFormat(f"{source} is not an .xlsx workbook.")
    else:
        reading = job.start(source)
        yield from job.counted(
            reading, read_text_file(reading, as_declared(reading, opener), folders.suffix_of(source))
        )


def _read_parquet(source: str, opener: Opener, job: _ReadJob) -> Iterator[ReadItem]:
    def records() -> Iterator[Record]:
        with opener() as stream:
            yield from parquet.parquet_records(source, stream)

    reading = job.start(source, "parquet")
    return job.counted(reading, read_records(reading, records))


def _read_zip(source: str, stream: IO[bytes], job: _ReadJob, depth: int) -> Iterator[ReadItem]:
    archive, reading = Archive(source, stream), job.start(source)

    def read_member(name: str, member: str) -> Iterator[ReadItem]:
        return _read_bytes(member, partial(archive.open, name), archive.members[name].compress_size, job, depth)

    if workbook.is_workbook(archive):
        yield from job.counted(reading, workbook.read_workbook(reading, archive, stream, read_grid))
    elif inspect_log.is_eval_archive(archive):
        yield from job.counted(reading, inspect_log.read_archive(reading, archive))
    elif folders.choose(archive.members, job.options.format)[0]:
        yield from _read_many(source, sorted(archive.members), read_member, job, "zip")
    else:
        raise UnknownFormat(f"{source} holds no file in a known format. Its files are {listed(archive.members, 10)}.")


def _read_many(
    source: str, names: list[str], read_one: Callable[[str, str], Iterator[ReadItem]], job: _ReadJob, kind: str
) -> Iterator[ReadItem]:
    chosen, passed_over = folders.choose(names, job.options.format)
    for name in chosen:
        member = well_formed(f"{source.rstrip('/')}/{name}")
        yield from _unless_unknown(member, read_one(name, member))
    if passed_over:
        yield FileRead(source, kind, {}, 0, (f"passed over as not input: {listed(passed_over, 5)}",))
    elif not chosen:
        yield FileRead(source, kind, {}, 0, ("there are no files in it",))


def _unless_unknown(member: str, items: Iterator[ReadItem]) -> Iterator[ReadItem]:
    """Yield what one file of many holds, or else a notice that it is in no known format."""
    try:
        yield from items
    except UnknownFormat as error:
        # A table is probably meant to be read, and only wants a --map. Folders are full of unrelated JSON.
        if isinstance(error, NoContentColumn) and folders.suffix_of(member) != ".json":
            yield Rejected(member, "whole file", str(error).removeprefix(member).lstrip(":, ").rstrip("."))
        else:
            yield FileRead(member, "unknown", {}, 0, (f"passed over: {error}",))
