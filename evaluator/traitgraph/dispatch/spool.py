"""Paid answers wait on disk between the judge and the store, so that they outlast a kill, an outage or a power cut."""

import errno
import itertools
import json
import os
import re
import secrets
import shutil
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic_core import to_json

from traitgraph.errors import TraitgraphError
from traitgraph_graph.whole_file import written_whole

_FORMAT = 2
# To make and remove a file for each answer would take a seventh of a run's processor time.
_ANSWERS_IN_A_FILE = 100
# Answers that arrive together share one wait for the disk.
_SECONDS_BEFORE_A_SYNC = 0.02


class SpoolFile:
    """Some answers, a line each. It is removed once the store has them all."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("ab", buffering=0)
        weakref.finalize(self, self._file.close)
        self._holders = 0
        self._lock = threading.Lock()

    def hold(self) -> bool:
        """Keep the file until a matching `release`, and say whether it was still there."""
        with self._lock:
            self._holders += 1
            return not self._file.closed

    def release(self) -> None:
        """Let go of the file, which the last to do so removes."""
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._file.close()
                self.path.unlink(missing_ok=True)

    def append(self, answer: bytes) -> None:
        """Write an answer, which from then on outlasts a kill."""
        # The line end comes first, so that a line which was cut short spoils no other.
        if self._file.write(b"\n" + answer) <= len(answer):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def sync(self) -> None:
        """Wait until what was written outlasts a power cut."""
        os.fsync(self._file.fileno())


class Spool:
    """One process's answers. Its lock tells other commands that they are still being looked after.

    A thread of its own waits for the disk, so that no call has to.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder / secrets.token_hex(6)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = _lock_of(self._folder)
        self._lock.acquire()
        self._folder.mkdir()
        self._numbers = itertools.count()
        self._latest: SpoolFile | None = None
        self._answers_in_latest = 0
        self._choosing = threading.Lock()
        self._unsynced: set[SpoolFile] = set()
        self._syncer = ThreadPoolExecutor(1)
        self._closing = threading.Event()
        self._failure: OSError | None = None

    def keep(self, document: Mapping[str, object]) -> SpoolFile:
        """Write one answer to disk, and return its file, which the caller releases once the answer is stored."""
        if self._failure:
            raise self._failure
        answer, file = to_json({"format": _FORMAT, **document}), self._file_with_room()
        try:
            file.append(answer)
        except OSError:
            file.release()
            raise
        if file not in self._unsynced:
            self._unsynced.add(file)
            file.hold()
            self._syncer.submit(self._sync, file)
        return file

    def close(self) -> None:
        """Give up the lock. What the store has not taken stays for the next command."""
        self._closing.set()
        self._syncer.shutdown()
        with suppress(OSError):
            self._folder.rmdir()
        _release(self._lock, self._folder)

    def _file_with_room(self) -> SpoolFile:
        with self._choosing:
            while not (self._latest and self._answers_in_latest < _ANSWERS_IN_A_FILE and self._latest.hold()):
                self._latest, self._answers_in_latest = SpoolFile(self._folder / f"{next(self._numbers):012}.json"), 0
            self._answers_in_latest += 1
            return self._latest

    def _sync(self, file: SpoolFile) -> None:
        self._closing.wait(_SECONDS_BEFORE_A_SYNC)
        # Before the sync, so that an answer which is written from now on is waited for again.
        self._unsynced.discard(file)
        try:
            file.sync()
        except OSError as error:
            self._failure = error
        finally:
            file.release()


def abandoned(folder: Path) -> Iterator[list[dict[str, Any]]]:
    """Yield the answers that each dead process left. They are removed once the caller comes back for more."""
    for each in sorted(folder.glob("*/")):
        lock = _lock_of(each)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        try:
            yield [saved for file in sorted(each.glob("*.json")) for saved in _read(file).values()]
            shutil.rmtree(each, ignore_errors=True)
        finally:
            _release(lock, each)


def kept_answers(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield every answer in the spool, whoever looks after it, and remove none."""
    for file in sorted(folder.glob("*/*.json")):
        # Its process may store it, and remove it, at any moment.
        with suppress(FileNotFoundError):
            yield from _read(file).values()


def rewrite_answers(spool: Path, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Change the answers that wait for any store, whoever looks after them.

    Their process may be adding to a file, so a changed answer gets a file of its own, and its old line is blanked.
    """
    for file in sorted(spool.glob("*/*/*.json")):
        with suppress(FileNotFoundError):
            for place, saved in _read(file).items():
                if (changed := change(saved)) != saved:
                    with written_whole(file.with_stem(f"{file.stem}-{place.start:012}")) as draft:
                        draft.write_text(json.dumps(changed), encoding="utf-8")
                    with file.open("r+b") as old:
                        old.seek(place.start)
                        old.write(b" " * len(place))


def _read(file: Path) -> dict[range, dict[str, Any]]:
    """Return a file's answers, by the bytes that each takes up."""
    answers: dict[range, dict[str, Any]] = {}
    # A power cut can leave zeros where a line was being written.
    for line in re.finditer(rb"[^\n\0]+", file.read_bytes()):
        # One that is not whole was being written at a kill, so its call counts as in flight.
        with suppress(ValueError):
            if isinstance(saved := json.loads(line[0].decode()), dict) and "format" in saved:
                answers[range(*line.span())] = saved
    if any(saved["format"] > _FORMAT for saved in answers.values()):
        raise TraitgraphError(f"{file} holds an answer that a newer traitgraph paid for. Upgrade to save it.")
    return answers


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _release(lock: FileLock, folder: Path) -> None:
    lock.release()
    if not folder.exists():
        with suppress(OSError):
            Path(lock.lock_file).unlink()
