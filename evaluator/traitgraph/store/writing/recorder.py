"""Takes updates as they come, and commits them a few hundred at a time."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from math import inf
from pathlib import Path

from traitgraph.dispatch.spool import SpoolFile, abandoned, kept_answers
from traitgraph.rubric.derived import Derivation
from traitgraph.store.runs import list_runs
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.pipeline import Pipeline
from traitgraph.store.writing.promotion import Committed, commit
from traitgraph_graph.room import require_room
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

_BATCH = 500
_SECONDS = 2.0
_SECONDS_BETWEEN_LOOKS_AT_THE_DISK = 0.1


class Recorder:
    """Commits updates in the background, and takes each out of the spool once it is in the store."""

    def __init__(self, store: Store, derivations: Sequence[Derivation], on_commit: Callable[[Committed], None]) -> None:
        self._store = store
        self._derivations = derivations
        self._pending: list[tuple[EvaluationUpdate, SpoolFile | None]] = []
        self._flushed = time.monotonic()
        self._room_seen = -inf
        self._spool_folder: Path | None = None
        # Two, so that one is worked out here while the database writes the other.
        self._commits = Pipeline(2, on_commit)

    def add(self, update: EvaluationUpdate) -> None:
        """Take an update, and commit if it is time to."""
        self.hold(update, None)
        self.flush_if_due()

    def hold(self, update: EvaluationUpdate, spooled: SpoolFile | None) -> None:
        """Take an update, without touching the store."""
        self._pending.append((update, spooled))
        if spooled and not self._spool_folder:
            self._spool_folder = spooled.path.parent.parent

    def flush_if_due(self) -> None:
        """Start a commit if many updates are waiting, or some have waited long.

        Raises `DiskFull` while the spool still has room for the answers in flight.
        """
        self._commits.poll()
        if len(self._pending) >= _BATCH or time.monotonic() - self._flushed > _SECONDS:
            self._submit()
        if self._spool_folder and time.monotonic() - self._room_seen > _SECONDS_BETWEEN_LOOKS_AT_THE_DISK:
            require_room(self._spool_folder)
            self._room_seen = time.monotonic()

    def flush(self) -> None:
        """Commit all that was taken, and wait for it."""
        self._submit()
        self._commits.finish()

    def _submit(self) -> None:
        pending, self._pending = self._pending, []
        for _, group in groupby(pending, key=lambda item: item[0].run):
            self._commits.submit(partial(self._commit, list(group)))
        self._flushed = time.monotonic()

    def _commit(self, group: Sequence[tuple[EvaluationUpdate, SpoolFile | None]]) -> Committed:
        updates, files = zip(*group, strict=True)
        committed = commit(self._store, updates, self._derivations)
        for file in filter(None, files):
            file.release()
        return committed


def recover(store: Store, folder: Path, derivations: Sequence[Derivation]) -> None:
    """Apply the answers that an earlier command paid for and could not save."""
    for left in abandoned(folder):
        recorder = Recorder(store, derivations, lambda committed: None)
        # A store that was restored from an older backup may never have heard of the run.
        runs = {run.id for run in list_runs(store)}
        for saved in left:
            update = EvaluationUpdate.from_document(saved)
            if update.run in runs:
                # Their files go all together once they are stored, which frees room and so needs none.
                recorder.add(update)
        recorder.flush()
        if left:
            log.info("Saved %d answers that an earlier command had left on disk.", len(left))


def recover_from_sleepers(
    store: Store, folder: Path, derivations: Sequence[Derivation], live_runs: Callable[[], set[str]]
) -> None:
    """Apply the answers of runs that have lost their lease, so that the run in their place need not pay again.

    A sleeping process still holds its part of the spool, so the files stay. To store one twice is harmless.
    """
    if updates := list(map(EvaluationUpdate.from_document, kept_answers(folder))):
        recorder, dead = (
            Recorder(store, derivations, lambda _: None),
            {run.id for run in list_runs(store)} - live_runs(),
        )
        for update in updates:
            if update.run in dead:
                recorder.add(update)
        recorder.flush()
