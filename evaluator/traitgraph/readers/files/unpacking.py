"""Opens gzip streams and zip members, within the limits on unpacked size."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any, TypeAlias, cast

from traitgraph.errors import InputError
from traitgraph.readers.values import limits

Opener: TypeAlias = Callable[[], AbstractContextManager[IO[bytes]]]
"""Opens a file from its start, as often as needed: several passes cost less than holding the file in memory."""

_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")


class _Unpacked(io.RawIOBase):
    """A decompressor's output as a stream that stops at a size, and words its errors for the user."""

    def __init__(self, source: str, read: Callable[[int], bytes], most: int, errors: tuple[type[Exception], ...]):
        self._source, self._read, self._left, self._errors = source, read, most, errors

    def readable(self) -> bool:
        """Return true, as `io.BufferedReader` requires."""
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer with unpacked bytes, and return their number."""
        try:
            data = self._read(len(buffer))
        except self._errors as error:
            raise damaged(self._source, error) from None
        self._left -= len(data)
        if self._left < 0:
            raise _too_large(self._source)
        buffer[: len(data)] = data
        return len(data)


def damaged(source: str, error: BaseException) -> InputError:
    """Return the error to raise for a file that cannot be unpacked or parsed."""
    return InputError(f"{source} is damaged or incomplete ({error}). Download or save it again.")


def _too_large(source: str) -> InputError:
    return InputError(
        f"{source} unpacks to more than the limit: {limits.UNPACKED_BYTES:,} bytes, or {limits.PACKING_RATIO} times "
        "its packed size. If the file is sound, unpack it and read the result."
    )


def _allowance(packed_bytes: int) -> int:
    return min(limits.UNPACKED_BYTES, max(limits.PACKING_RATIO_FROM_BYTES, packed_bytes * limits.PACKING_RATIO))


def check_unpacked_size(source: str, unpacked_bytes: int, packed_bytes: int) -> None:
    """Raise `InputError` if a file unpacks to more than the limit."""
    if unpacked_bytes > _allowance(packed_bytes):
        raise _too_large(source)


@contextmanager
def open_gzip(source: str, packed: Opener, packed_bytes: int) -> Iterator[IO[bytes]]:
    """Open a gzip file as a stream of unpacked bytes, which raises `InputError` past the size limit."""
    with packed() as stream, gzip.GzipFile(fileobj=stream, mode="rb") as unpacked:
        errors = (OSError, EOFError, zlib.error)
        yield io.BufferedReader(_Unpacked(source, unpacked.read, _allowance(packed_bytes), errors))


_ZIP_ERRORS = (zipfile.BadZipFile, OSError, EOFError, ValueError, RuntimeError, zlib.error, struct.error)


class Archive:
    """A zip file. Its members are read in place and never written to disk, so their names can do no harm."""

    def __init__(self, source: str, stream: IO[bytes]) -> None:
        self._source, self._stream = source, stream
        packed_bytes = stream.seek(0, io.SEEK_END)
        try:
            self._zip = zipfile.ZipFile(stream)
        except _ZIP_ERRORS as error:
            raise damaged(source, error) from None
        # A name can occur twice, as when Inspect logs a sample again. The later member is the one that counts.
        self.members = {info.filename: info for info in self._zip.infolist() if not info.filename.endswith("/")}
        self.unpacked_bytes = sum(info.file_size for info in self.members.values())
        check_unpacked_size(source, self.unpacked_bytes, packed_bytes)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Open a member as a stream of unpacked bytes, checked against its stated size and checksum."""
        info = self.members[name]
        if info.flag_bits & 1:
            raise InputError(f"{self._source} is protected by a password. Unpack it and read the result.")
        errors: tuple[type[Exception], ...] = _ZIP_ERRORS
        try:
            if info.compress_type == _ZSTANDARD:
                import zstandard

                errors = (*errors, zstandard.ZstdError)
                packed = io.BytesIO(self._packed(info))
                member = cast(IO[bytes], zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True))
            else:
                import lzma

                errors = (*errors, lzma.LZMAError)
                member = self._zip.open(info)
        except errors as error:
            raise damaged(self._source, error) from None
        with member:
            yield io.BufferedReader(_Unpacked(self._source, _checked(member, info), info.file_size, errors))

    def _packed(self, info: zipfile.ZipInfo) -> bytes:
        # The zipfile module reads Zstandard only from Python 3.14.
        self._stream.seek(info.header_offset)
        name_length, extra_length = _LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))
        self._stream.seek(name_length + extra_length, io.SEEK_CUR)
        return self._stream.read(min(info.compress_size, limits.RECORD_CHARACTERS))


def _checked(member: IO[bytes], info: zipfile.ZipInfo) -> Callable[[int], bytes]:
    checksum = 0

    def read(size: int) -> bytes:
        nonlocal checksum
        data = member.read(size)
        checksum = zlib.crc32(data, checksum)
        if not data and checksum != info.CRC:
            raise zipfile.BadZipFile(f"wrong checksum for {info.filename!r}")
        return data

    return read
