"""Takes changes as they come, and commits them a few hundred at a time."""

import logging
import time
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from traitgraph.judging.spool import abandoned
from traitgraph.rubric.derived import Derivation
from traitgraph.runs.calls import Change
from traitgraph.runs.outcome import Outcome
from traitgraph.store.pipeline import Pipeline
from traitgraph.store.promotion import Committed, commit
from traitgraph.store.runs import list_runs
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

_BATCH = 500
_SECONDS = 2.0


class Recorder:
    def __init__(self, store: Store, derivations: Sequence[Derivation], outcome: Outcome) -> None:
        self.outcome = outcome
        self._store = store
        self._derivations = derivations
        self._pending: list[tuple[Change, Path | None]] = []
        self._flushed = time.monotonic()
        # Two, so that one is worked out here while the database writes the other.
        self._commits = Pipeline(2, self._count)

    def add(self, change: Change, spooled: Path | None = None) -> None:
        self.hold(change, spooled)
        self.flush_if_due()

    def hold(self, change: Change, spooled: Path | None) -> None:
        self._pending.append((change, spooled))

    def flush_if_due(self) -> None:
        self._commits.poll()
        if len(self._pending) >= _BATCH or time.monotonic() - self._flushed > _SECONDS:
            self._submit()

    def flush(self) -> None:
        """Returns once all that was added is in the store."""
        self._submit()
        self._commits.finish()

    def _submit(self) -> None:
        pending, self._pending = self._pending, []
        for _, group in groupby(pending, key=lambda item: item[0].run):
            self._commits.submit(partial(self._commit, list(group)))
        self._flushed = time.monotonic()

    def _commit(self, group: Sequence[tuple[Change, Path | None]]) -> Committed:
        changes, files = zip(*group, strict=True)
        committed = commit(self._store, changes, self._derivations)
        for file in filter(None, files):
            file.unlink(missing_ok=True)
        return committed

    def _count(self, committed: Committed) -> None:
        self.outcome.changed += committed.promoted
        self.outcome.scored += committed.messages
        self.outcome.overtaken += committed.overtaken


def recover(store: Store, folder: Path, derivations: Sequence[Derivation]) -> None:
    """Apply the answers that an earlier command paid for and could not save."""
    for left in abandoned(folder):
        recorder = Recorder(store, derivations, Outcome())
        # A store that was restored from an older backup may never have heard of the run.
        runs = {run.id for run in list_runs(store)}
        for file, change in left:
            if change.run in runs:
                recorder.add(change, file)
        recorder.flush()
        if left:
            log.info("Saved %d answers that an earlier command had left on disk.", len(left))
