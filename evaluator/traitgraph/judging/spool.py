"""Paid answers wait on disk between the judge and the store, so that neither a kill nor an outage loses one."""

import itertools
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from traitgraph.errors import TraitgraphError
from traitgraph.runs.calls import Change, Pick

_FORMAT = 1


class Spool:
    """One process's answers, a file each. Its lock tells other commands that they are still being looked after."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / secrets.token_hex(6)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = _lock_of(self._folder)
        self._lock.acquire()
        self._folder.mkdir()
        self._numbers = itertools.count()

    def keep(self, change: Change) -> Path:
        file = self._folder / f"{next(self._numbers):012}.json"
        partial = file.with_suffix(".part")
        partial.write_text(json.dumps({"format": _FORMAT, **vars(change)}, default=vars), encoding="utf-8")
        return partial.replace(file)

    def close(self) -> None:
        """What the store has not taken stays for the next command."""
        with suppress(OSError):
            self._folder.rmdir()
        _release(self._lock, self._folder)


def abandoned(folder: Path) -> Iterator[list[tuple[Path, Change]]]:
    """The answers that each dead process left. They are removed once the caller comes back for more."""
    for each in sorted(folder.glob("*/")):
        lock = _lock_of(each)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        try:
            yield [(file, change) for file in sorted(each.glob("*.json")) if (change := _read(file))]
            shutil.rmtree(each, ignore_errors=True)
        finally:
            _release(lock, each)


def _read(file: Path) -> Change | None:
    try:
        saved = json.loads(file.read_text(encoding="utf-8"))
    except ValueError:
        return None  # Only a power cut leaves a file that was renamed and is not whole.
    if saved["format"] > _FORMAT:
        raise TraitgraphError(f"{file} holds an answer that a newer traitgraph paid for. Upgrade to save it.")
    picks = {trait: Pick(**pick) for trait, pick in saved["picks"].items()}
    return Change(**{key: saved[key] for key in ("evaluation", "run", "text_hash", "judgment")}, picks=picks)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _release(lock: FileLock, folder: Path) -> None:
    lock.release()
    if not folder.exists():
        with suppress(OSError):
            Path(lock.lock_file).unlink()
