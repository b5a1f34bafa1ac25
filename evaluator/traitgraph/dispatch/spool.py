"""Paid answers wait on disk between the judge and the store, so that no kill, outage or power cut loses one."""

import io
import itertools
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from traitgraph.errors import TraitgraphError
from traitgraph_graph.whole_file import written_whole

_FORMAT = 2


class Spool:
    """One process's answers, a file each. Its lock tells other commands that they are still being looked after."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / secrets.token_hex(6)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = _lock_of(self._folder)
        self._lock.acquire()
        self._folder.mkdir()
        self._numbers = itertools.count()

    def keep(self, document: Mapping[str, object]) -> Path:
        """Write one answer to a file of its own, which the caller removes once the answer is stored."""
        file = self._folder / f"{next(self._numbers):012}.json"
        # With the buffer's size given, opening asks the system less, and so gives way to other threads less often.
        with file.open("wb", buffering=io.DEFAULT_BUFFER_SIZE) as kept:
            kept.write(json.dumps({"format": _FORMAT, **document}, check_circular=False).encode())
            kept.flush()
            os.fsync(kept.fileno())
        return file

    def close(self) -> None:
        """Give up the lock. What the store has not taken stays for the next command."""
        with suppress(OSError):
            self._folder.rmdir()
        _release(self._lock, self._folder)


def abandoned(folder: Path) -> Iterator[list[tuple[Path, dict[str, Any]]]]:
    """Yield the answers that each dead process left. They are removed once the caller comes back for more."""
    for each in sorted(folder.glob("*/")):
        lock = _lock_of(each)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        try:
            yield [(file, saved) for file in sorted(each.glob("*.json")) if (saved := _read(file))]
            shutil.rmtree(each, ignore_errors=True)
        finally:
            _release(lock, each)


def kept_answers(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield every answer in the spool, whoever looks after it, and remove none."""
    for file in sorted(folder.glob("*/*.json")):
        # Its process may store it, and remove it, at any moment.
        with suppress(FileNotFoundError):
            if saved := _read(file):
                yield saved


def rewrite_answers(spool: Path, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Change the answers that wait for any store, whoever looks after them."""
    for file in sorted(spool.glob("*/*/*.json")):
        with suppress(FileNotFoundError):
            if (saved := _read(file)) and (changed := change(saved)) != saved:
                with written_whole(file) as draft:
                    draft.write_text(json.dumps(changed), encoding="utf-8")


def _read(file: Path) -> dict[str, Any] | None:
    try:
        saved: dict[str, Any] = json.loads(file.read_text(encoding="utf-8"))
    except ValueError:
        return None  # It was being written at a kill or a power cut, so its call counts as in flight.
    if saved["format"] > _FORMAT:
        raise TraitgraphError(f"{file} holds an answer that a newer traitgraph paid for. Upgrade to save it.")
    return saved


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _release(lock: FileLock, folder: Path) -> None:
    lock.release()
    if not folder.exists():
        with suppress(OSError):
            Path(lock.lock_file).unlink()
