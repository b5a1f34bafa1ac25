"""From bytes to text. JSON is Unicode by its specification; the encoding of any other file may have to be guessed."""

import codecs
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import IO

from traitgraph.errors import InputError
from traitgraph.readers.files.unpacking import Opener
from traitgraph.readers.values import limits
from traitgraph.readers.values.reading import Reading, UnknownFormat

DAMAGE = "\udcff"
"""Stands for bytes that do not decode. No valid text has it, so a reader can reject the row that does."""
codecs.register_error("traitgraph-damage", lambda error: (DAMAGE, getattr(error, "end", 0)))

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_UNMARKED = ("ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# Given every code page that it knows, chardet often picks a rare one for a short file.
USUAL_ENCODINGS = (*_UNMARKED, "cp1250", "cp1251", "cp1252", "cp1253", "cp932", "cp949", "gb18030")
_BLOCK, _SAMPLE_BLOCKS = 1024, 16


@dataclass(frozen=True)
class TextFile:
    """A file whose encoding is known, and which can be read from its start any number of times."""

    source: str
    open_bytes: Opener
    encoding: str

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """Open the file as text, without its byte-order mark. Line ends stay, as a quoted cell may hold one."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.open_bytes() as stream, io.TextIOWrapper(stream, encoding, "traitgraph-damage", newline="") as text:
            yield text

    def lines(self) -> Iterator[str]:
        """Yield each line with its line end. Raises `InputError` at a line that is over the limit."""
        most = limits.RECORD_CHARACTERS
        with self.open() as text:
            for number, line in enumerate(iter(partial(text.readline, most + 1), ""), 1):
                if len(line) > most:
                    raise InputError(
                        f"{self.source}, line {number}: the line is over the limit of {most:,} characters."
                    )
                yield line


def damage_advice(encoding: str) -> str:
    """Return the cause for rejecting a row that holds `DAMAGE`."""
    return f"holds bytes that are not {encoding.removesuffix('-sig')}; if it is not damaged, name its --encoding"


def decode(reading: Reading, open_bytes: Opener) -> TextFile:
    """Return a file that is known to be either JSON or a table as text."""
    file = as_declared(reading, open_bytes)
    with file.open() as text:
        return file if text.read(_BLOCK).lstrip().startswith(("{", "[")) else as_guessed(reading, file)


def as_declared(reading: Reading, open_bytes: Opener) -> TextFile:
    """Return the file in the encoding of its byte-order mark, else that of `--encoding`, else as JSON's Unicode."""
    with open_bytes() as stream:
        unicode = json.detect_encoding(stream.read(4))
    named = reading.options.encoding and codecs.lookup(reading.options.encoding).name
    if named in ("utf-16", "utf-32") and unicode not in _MARKED:
        named += "-be" if unicode.endswith("-be") else "-le"
    return TextFile(reading.source, open_bytes, named if named and unicode not in _MARKED else unicode)


def as_guessed(reading: Reading, file: TextFile) -> TextFile:
    """Return a file that is not JSON in the encoding that chardet finds, unless a mark or `--encoding` has named it."""
    if reading.options.encoding or file.encoding in _MARKED:
        return file
    # Here, so that commands that read no such file do not wait for it.
    import chardet

    with file.open_bytes() as stream:
        # The only accent may be in the last row.
        head, blocks = stream.read(_BLOCK), iter(partial(stream.read, _BLOCK), b"")
        sample = head + b"".join(islice((block for block in blocks if not block.isascii()), _SAMPLE_BLOCKS - 1))
    found = chardet.detect(sample, include_encodings=USUAL_ENCODINGS, compat_names=False)["encoding"]
    if not found and "\ufffd" in sample.decode(errors="replace")[:-1]:
        raise UnknownFormat(f"{file.source} is not text, nor a known kind of file. If it is text, name its --encoding.")
    # A log in ASCII may go on in UTF-8, and chardet gives no answer for text with a terminal's colours.
    if not found or found == "utf-8" or (sample.isascii() and not found.startswith("utf")):
        return replace(file, encoding="utf-8")
    file = replace(file, encoding=found)
    if not found.startswith("utf") and _is_misread(file, sample):
        raise InputError(
            f"{file.source}: cannot tell the file's encoding. Name it with --encoding; for UTF-8 with damaged bytes, "
            "pass --encoding utf-8, which rejects only the damaged rows."
        )
    reading.notice(f"read as {found}; if letters look wrong, name the encoding with --encoding")
    return file


def _is_misread(file: TextFile, sample: bytes) -> bool:
    """Return whether a guessed code page makes mojibake of the file, or does not fit all of it."""
    from ftfy.badness import is_bad

    as_utf8 = sample.decode(errors="replace")
    # ftfy does not know what UTF-8 looks like in East Asian code pages.
    is_mostly_utf8 = sum(not char.isascii() for char in as_utf8) > 3 * as_utf8.count("\ufffd")
    with file.open() as text:
        is_damaged = any(DAMAGE in chunk for chunk in iter(partial(text.read, 1 << 19), ""))
    return is_damaged or is_mostly_utf8 or is_bad(sample.decode(file.encoding, "ignore"))
