"""Inputs that are not a whole file: some bytes of one, and the records that a service has sent."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any


@dataclass(frozen=True, kw_only=True)
class FilePart:
    """The bytes of a file from `start` up to `end`, read as a file of their own."""

    source: str
    path: Path
    start: int
    end: int
    is_in_folder: bool

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the part. What is written to the file meanwhile is no part of it."""
        with self.path.open("rb", buffering=0) as file:
            file.seek(self.start)
            is_whole = (self.start, self.end) == (0, self.path.stat().st_size)
            # An archive is read out of order, and does not grow.
            is_lines = file.read(1) == b"{"
            file.seek(self.start)
            yield io.BufferedReader(file if is_whole and not is_lines else _BoundedStream(file, self.end))


class _BoundedStream(io.RawIOBase):
    def __init__(self, file: io.FileIO, end: int) -> None:
        self._file, self._end = file, end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(memoryview(buffer)[: max(0, self._end - self._file.tell())]) or 0


@dataclass(frozen=True)
class Pulled:
    """What a service has sent."""

    source: str
    records: Iterable[object]
