"""From bytes to text: finds a file's encoding."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO

from traitgraph.errors import InputError
from traitgraph.readers.files.unpacking import Opener
from traitgraph.readers.values import limits
from traitgraph.readers.values.reading import Reading, UnknownFormat

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_UNMARKED = ("ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# Given every code page that it knows, chardet often picks a rare one for a short file.
USUAL_ENCODINGS = (*_MARKED, *_UNMARKED, "cp1250", "cp1251", "cp1252", "cp1253", "cp932", "cp949", "gb18030")

_BLOCK = 1024
_SAMPLE_BLOCKS = 16
_CHUNK = 1 << 20


@dataclass(frozen=True)
class TextFile:
    """A file whose encoding is known, and which can be read from its start any number of times."""

    source: str
    open_bytes: Opener
    encoding: str

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """Open the file as text, without its byte-order mark.

        Line ends are left as they are, since one inside a quoted cell belongs to the message.
        """
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.open_bytes() as stream, io.TextIOWrapper(stream, encoding, errors="replace", newline="") as text:
            yield text

    def lines(self) -> Iterator[str]:
        """Yield each line with its line end. Raises `InputError` at a line that is over the limit."""
        with self.open() as text:
            number = 0
            while line := text.readline(limits.RECORD_CHARACTERS + 1):
                number += 1
                if len(line) > limits.RECORD_CHARACTERS:
                    raise InputError(
                        f"{self.source}, line {number}: the line is over the limit of "
                        f"{limits.RECORD_CHARACTERS:,} characters."
                    )
                yield line


def decode(reading: Reading, open_bytes: Opener) -> TextFile:
    """Return the file as text, in the encoding that its byte-order mark, `--encoding` or else chardet gives.

    A guess can be wrong, so a notice names any encoding but UTF-8 and those with a mark. A code page that was guessed
    must fit the whole file; otherwise bytes that do not decode become U+FFFD, with a notice.
    """
    # Here, so that commands that read no file do not wait for it.
    import chardet

    sample = _sample(open_bytes)
    found = chardet.detect(sample, include_encodings=USUAL_ENCODINGS, compat_names=False)["encoding"]
    if found and not found.startswith("utf") and sample.isascii():
        # ASCII fits every code page. A log that is still being written may go on in UTF-8.
        found = "utf-8"
    named = reading.options.encoding and codecs.lookup(reading.options.encoding).name
    if found in _MARKED or (named and found in (f"{named}-le", f"{named}-be")):
        named = None
    # chardet also gives no answer for text with many control characters, such as a terminal's colours.
    encoding = (named or found or "utf-8").removesuffix("-sig")

    try:
        bad_line = _first_bad_line(open_bytes, encoding)
    except UnicodeError:
        raise InputError(f"{reading.source} is not in {encoding}. Name its encoding with --encoding.") from None
    if bad_line and not named and not found:
        raise UnknownFormat(
            f"{reading.source} is not text, nor a workbook or archive of a known kind. "
            "If it is text, name its encoding with --encoding."
        )
    if bad_line and not named and not encoding.startswith("utf"):
        raise InputError(
            f"{reading.source}, line {bad_line}: cannot tell the file's encoding. Name it with --encoding; "
            "for UTF-8 with a few damaged bytes, pass --encoding utf-8."
        )
    if encoding not in ("utf-8", *_MARKED):
        reading.notice(f"read as {encoding}; if letters look wrong, name the encoding with --encoding")
    if bad_line:
        reading.notice(f"line {bad_line} holds the first bytes that are not {encoding}; they are stored as U+FFFD")
    return TextFile(reading.source, open_bytes, encoding)


def _sample(open_bytes: Opener) -> bytes:
    """Return the first block and the next few that are not ASCII, since the only accent may be in the last row."""
    with open_bytes() as stream:
        head = stream.read(_BLOCK)
        telling = (block for block in iter(partial(stream.read, _BLOCK), b"") if not block.isascii())
        return head + b"".join(islice(telling, _SAMPLE_BLOCKS - 1))


def _first_bad_line(open_bytes: Opener, encoding: str) -> int | None:
    """Return the line of the first byte that does not decode, if there is one.

    A character cut short by the end of the file is no fault: that is a half-written line, and the format's reader will
    say so.
    """
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with open_bytes() as stream:
        while chunk := stream.read(_CHUNK):
            try:
                line += decoder.decode(chunk).count("\n")
            except UnicodeDecodeError as error:
                return line + error.object.count(b"\n", 0, error.start)
    return None
