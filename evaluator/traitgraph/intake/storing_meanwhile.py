"""Stores an input in the background, so that a judge can start on its first messages."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from traitgraph.intake.counts import Intake
from traitgraph.intake.staging import StagedMessages
from traitgraph.intake.storing import InputStorer
from traitgraph.progress import OnProgress


class _Abandoned(Exception):
    """Ends the storing of a run that has itself ended in an error."""


class StoringMeanwhile:
    """Stores the input at its own pace for as long as it is entered, however slow the judge is.

    Progress is reported only to a caller that is waiting, and on that caller's thread.
    """

    def __init__(self, storer: InputStorer, staged: StagedMessages, on_progress: OnProgress) -> None:
        self._storer, self._staged, self._on_progress = storer, staged, on_progress
        self._stored = 0
        self._abandoned = False
        self._moved = threading.Event()
        self._thread = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        self._intake = self._thread.submit(self._storer.store_all, self._staged, self._note)
        self._intake.add_done_callback(lambda _: self._moved.set())
        return self

    def __exit__(self, *_: object) -> None:
        self._abandoned = True
        self._thread.shutdown()

    def ids(self) -> Iterator[str]:
        """Yield the input's ids, each once its message is stored. They end when all of the storing has."""
        for number, id in enumerate(self._staged.ids()):
            while number >= self._stored and not self._intake.done():
                self._wait()
            if self._intake.done():
                self._intake.result()
            yield id
        self._intake.result()

    def finish(self) -> Intake:
        """Wait until all of the input is stored, and return the count of what that did."""
        while not self._intake.done():
            self._on_progress("Storing", self._stored, self._staged.count)
            self._wait()
        self._on_progress("Storing", self._staged.count, self._staged.count)
        return self._intake.result()

    def _wait(self) -> None:
        self._moved.wait()
        self._moved.clear()

    def _note(self, _task: str, done: int, _total: int | None) -> None:
        if self._abandoned:
            raise _Abandoned
        self._stored = done
        self._moved.set()
