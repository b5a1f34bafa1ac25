"""Parses JSON a value at a time, so that memory depends on the largest item and not on the file.

The standard decoder does the parsing. Streaming parsers refuse or mangle what real logs hold: NaN, integers of
20 digits and half surrogate pairs.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import IO

from traitgraph.errors import InputError
from traitgraph.readers.files.decoding import DAMAGE, TextFile, damage_advice
from traitgraph.readers.values import limits
from traitgraph.readers.values.json_values import is_too_deep, well_formed_json
from traitgraph.readers.values.reading import BadRecord, Reading, Record, Rejected

_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 1 << 20
_OUTLINED_KEYS = 1000
# The decoder can stop or fail this far before the end of its input only because the input ends there.
_LONGEST_TOKEN = 32
# Besides space: byte-order marks left by joining files, comment lines, and the fence around text copied from a chat.
FILLER = re.compile(r"(?:[\s\ufeff]+|(?://|```)[^\r\n]*)*+")


class Malformed(InputError):
    """An error at the line where a text stops being JSON."""

    def __init__(self, source: str, line: int, cause: str, *, cut_short: bool = False) -> None:
        super().__init__(f"{source}, line {line}: {cause}.")
        self.line, self.cause, self.cut_short = line, cause, cut_short


def _decode(text: str, start: int) -> tuple[object, int]:
    too_deep = f"the JSON is nested deeper than the limit of {limits.NESTING_DEPTH} levels"
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise BadRecord(too_deep) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise BadRecord("a number has thousands of digits") from None
    if text.count("[", start, end) + text.count("{", start, end) > limits.NESTING_DEPTH and is_too_deep(value):
        raise BadRecord(too_deep)
    return value, end


def _cause(error: json.JSONDecodeError) -> str:
    if error.doc[: error.pos + 1].rstrip("]} \t\r\n").endswith(",") and error.doc[error.pos : error.pos + 1] in "]}":
        return "not valid JSON (nothing follows a comma)"
    return f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting').lower()})"


def from_first_value(text: str) -> str:
    """Return a text without the space, comments and fences that may come before its JSON."""
    return text[_skip(text, 0) :]


def _skip(text: str, start: int) -> int:
    filler = FILLER.match(text, start)
    return filler.end() if filler else start


def json_lines(reading: Reading, file: TextFile) -> Iterator[Record | Rejected]:
    """Yield each value of a JSON Lines file, and a `Rejected` for each line that is not JSON."""
    for number, line in enumerate(file.lines(), 1):
        where = f"line {number}"
        if (value := well_formed_json(line)) is not None:
            yield Record(where, value)
            continue
        # A last line may stop inside a character, and is then reported as half-written.
        if DAMAGE in line[:-1]:
            yield reading.reject(where, damage_advice(file.encoding))
            continue
        position = _skip(line, 0)
        try:
            # Joining files that lack a final line end puts two values on a line.
            while position < len(line):
                value, end = _decode(line, position)
                yield Record(where, value)
                position = _skip(line, end + line.startswith(",", end))
        except json.JSONDecodeError as error:
            unfinished = "" if line.endswith(("\n", "\r")) else "; this last line may be half-written"
            yield reading.reject(where, _cause(error) + unfinished)
        except BadRecord as error:
            yield reading.reject(where, error)


class Cursor:
    """A place in a JSON text. The caller decides, value by value, whether to parse it whole or to step inside."""

    def __init__(self, source: str, stream: IO[str]) -> None:
        self._source, self._stream = source, stream
        self._text, self._position, self._ended = "", 0, False
        self._line, self._counted = 1, 0
        self._advice = damage_advice(getattr(stream, "encoding", None) or "utf-8")

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._position)
        self._counted = self._position
        return self._line

    def peek(self) -> str:
        """Return the next character that matters, or nothing at the end."""
        while (end := _skip(self._text, self._position)) >= len(self._text) - 2 and not self._ended:
            self._fill()
        self._position = end
        return self._text[end : end + 1]

    def value(self) -> object:
        """Consume the next value, and return it whole. Raises `Malformed` if it is not JSON, or is damaged."""
        value, damaged_line = self._parsed()
        if damaged_line:
            raise Malformed(self._source, damaged_line, self._advice)
        return value

    def _parsed(self) -> tuple[object, int | None]:
        """Consume the next value, and return it with the line of any bytes in it that do not decode."""
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._position)
            except BadRecord as error:
                raise Malformed(self._source, self.line, str(error)) from None
            except json.JSONDecodeError as error:
                near_end = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if self._ended or not near_end:
                    line = self.line + self._text.count("\n", self._position, error.pos)
                    closed = error.pos < len(self._text) and (
                        self._text.rstrip().endswith("]") or self._text[error.pos] in "]}"
                    )
                    if near_end and not closed:
                        raise self._cut_short(line) from None
                    raise Malformed(self._source, line, _cause(error)) from None
            else:
                if self._ended or end <= len(self._text) - _LONGEST_TOKEN:
                    damage = self._text.find(DAMAGE, self._position, end)
                    damaged_line = self.line + self._text.count("\n", self._position, damage) if damage >= 0 else None
                    self._position = end
                    return value, damaged_line
            self._fill()

    def record(self, where: str) -> Record | Rejected:
        """Consume the next value, and return it as a record, or a `Rejected` if some of its bytes do not decode."""
        value, damaged_line = self._parsed()
        return Rejected(self._source, where, self._advice) if damaged_line else Record(where, value)

    def items(self) -> Iterator[int]:
        """Step through an array, yielding each item's number from 1.

        It stops before each item, which the caller must consume.
        """
        return self._members("[", "]")

    def keys(self) -> Iterator[str]:
        """Step through an object, yielding each key. It stops before each value, which the caller must consume."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._expected("a key in double quotes")
            key = str(self._parsed()[0])
            self._take(":")
            yield key

    def outline(self, depth: int = 3) -> object:
        """Consume a value of any size, and return it with its outer arrays and objects cut to their first members."""
        if self.peek() == "[":
            return [item for number, item in ((number, self._parsed()[0]) for number in self.items()) if number <= 3]
        if self.peek() == "{" and depth:
            members = enumerate((key, self.outline(depth - 1)) for key in self.keys())
            return dict(member for number, member in members if number < _OUTLINED_KEYS)
        return self._parsed()[0]

    def enter(self, path: Sequence[str]) -> bool:
        """Move to the value at a path of keys, and return whether there is one."""
        for wanted in path:
            if self.peek() != "{":
                return False
            for key in self.keys():
                if key == wanted:
                    break
                self.outline()
            else:
                return False
        return True

    def _members(self, opening: str, closing: str) -> Iterator[int]:
        self._take(opening)
        number = 0
        while self.peek() != closing:
            number += 1
            yield number
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, character: str) -> None:
        if self.peek() != character:
            raise self._expected(f'"{character}"')
        self._position += 1

    def _expected(self, what: str) -> Malformed:
        if not self.peek():
            return self._cut_short(self.line)
        return Malformed(self._source, self.line, f"not valid JSON (expecting {what})")

    def _cut_short(self, line: int) -> Malformed:
        return Malformed(self._source, line, "the JSON stops short; the file may be half-written", cut_short=True)

    def _fill(self) -> None:
        line, pending = self.line, self._text[self._position :]
        room = limits.RECORD_CHARACTERS + _LONGEST_TOKEN - len(pending)
        if room <= 0:
            raise Malformed(self._source, line, f"a value is over the limit of {limits.RECORD_CHARACTERS:,} characters")
        # Doubling keeps the repeated attempts at one large value linear in its size.
        more = self._stream.read(min(room, max(_CHUNK, len(pending))))
        self._text, self._position, self._counted, self._ended = pending + more, 0, 0, not more
