"""From bytes to text: finds a file's encoding."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from traitgraph.errors import InputError
from traitgraph.readers.files.unpacking import Opener
from traitgraph.readers.values import limits
from traitgraph.readers.values.reading import Reading, UnknownFormat

_CHUNK = 1 << 20
# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# What other code pages turn into when read as Windows-1252: runs of accented letters, and signs or capitals in words.
_NOT_WESTERN = re.compile(
    r"\ufffd|[À-ÿ]{4}|[^\x00-\x7f\xa0]{5}|[a-z][À-ÖØ-ÞŠŒŽŸ‚ƒ†‡ˆ‰˜]|[A-Za-z][¡-¬¯±-³¸¹»-¿][a-z]|[ƒˆ˜¤¦¨¬¯¸][^\x00-\x7f]"
)


@dataclass(frozen=True)
class TextFile:
    source: str
    open_bytes: Opener
    encoding: str

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """Line ends are left as they are, since one inside a quoted cell belongs to the message."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.open_bytes() as stream, io.TextIOWrapper(stream, encoding, errors="replace", newline="") as text:
            yield text

    def lines(self) -> Iterator[str]:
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
    with open_bytes() as stream:
        head = stream.read(4096)
    declared = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    if declared is None and reading.options.encoding:
        declared = codecs.lookup(reading.options.encoding).name
    if declared in (None, "utf-16") and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        declared = _unmarked_utf16(head) or (declared and "utf-16-le")
    encoding = declared or "utf-8"

    try:
        fault = _first_fault(open_bytes, encoding)
    except UnicodeError:
        raise InputError(f"{reading.source} is not in {encoding}. Name its encoding with --encoding.") from None
    if fault is not None:
        line, sample = fault
        if declared is None and b"\0" in head:
            raise UnknownFormat(f"{reading.source} is not text, nor a workbook or archive of a known kind.")
        if declared is None and not _mostly_utf8(head + sample):
            encoding = _legacy_encoding(reading, line, sample)
        else:
            reading.notice(f"line {line} holds the first bytes that are not {encoding}; they are stored as U+FFFD")
    return TextFile(reading.source, open_bytes, encoding)


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[0:64:2].count(0), head[1:64:2].count(0)
    half = len(head[:64]) / 4
    return "utf-16-le" if odd > half > even * 4 else "utf-16-be" if even > half > odd * 4 else None


def _first_fault(open_bytes: Opener, encoding: str) -> tuple[int, bytes] | None:
    """The line of the first byte that does not decode, and the bytes around it.

    The whole file is checked first, since its only accent may be in the last row. A character cut short by the end
    of the file is no fault: that is a half-written line, and the format's reader will say so.
    """
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with open_bytes() as stream:
        while chunk := stream.read(_CHUNK):
            try:
                line += decoder.decode(chunk).count("\n")
            except UnicodeDecodeError as error:
                sample = error.object[max(0, error.start - 65_536) : error.start + 65_536]
                return line + error.object.count(b"\n", 0, error.start), sample
    return None


def _mostly_utf8(sample: bytes) -> bool:
    text = sample.decode(errors="surrogateescape")
    bad = len(re.findall(r"[\udc80-\udcff]", text))
    return len(re.findall(r"[^\x00-\x7f]", text)) - bad >= bad


def _legacy_encoding(reading: Reading, line: int, sample: bytes) -> str:
    text = sample.decode("cp1252", errors="replace")
    if len(_NOT_WESTERN.findall(text)) * 50 < len(re.findall(r"[^\x00-\x7f]", text)):
        reading.notice("not UTF-8, so read as Windows-1252; if accents look wrong, pass --encoding")
        return "cp1252"
    # Statistical guesses are often wrong on short files, and a wrong one garbles text silently. So only suggest.
    from charset_normalizer import from_bytes

    guess = from_bytes(sample).best()
    hint = f" (perhaps --encoding {guess.encoding})" if guess else ""
    raise InputError(
        f"{reading.source}, line {line}: the encoding is neither UTF-8 nor Windows-1252. "
        f"Name it with --encoding{hint}, or save the file as UTF-8."
    )
