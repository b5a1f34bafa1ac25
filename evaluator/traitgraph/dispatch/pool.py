"""Threads whose results come back to the thread that owns them.

Threads, not asyncio: the SDK's blocking client costs less CPU, and nothing clashes with a notebook's event loop.
"""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")

# Enough to keep the threads busy while a page is read or written, and few enough to stop soon when the store is gone.
_BACKLOG_PER_THREAD = 4
_POLL_SECONDS = 0.2


class Pool(Generic[T]):
    """Runs jobs on threads. Each job yields results, which the pool's owner takes in the order of their arrival."""

    def __init__(self, threads: int) -> None:
        self.open = 0
        self._most_threads = threads
        self._jobs: queue.SimpleQueue[Callable[[], Iterable[T]] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[tuple[T] | Exception | None] = queue.SimpleQueue()
        self._threads = 0
        self._needs_owner = threading.Event()

    @property
    def full(self) -> bool:
        """Whether enough jobs are waiting that the owner should take results first."""
        return self.open >= self._most_threads * _BACKLOG_PER_THREAD

    def submit(self, job: Callable[[], Iterable[T]]) -> None:
        """Queue a job, and start another thread if one is due."""
        self.open += 1
        self._jobs.put(job)
        if self._threads < min(self.open, self._most_threads):
            self._threads += 1
            # A daemon, so that a second Ctrl-C can quit with calls still in flight.
            threading.Thread(target=self._work, daemon=True).start()

    def take(self, *, wait: bool) -> Iterator[T]:
        """Yield the results that have arrived, and raise what a job raised.

        With `wait`, first wait a moment, or until jobs run low: to wake for each result would cost more than its work.
        """
        if wait:
            self._needs_owner.wait(_POLL_SECONDS)
            self._needs_owner.clear()
        with suppress(queue.Empty):
            while True:
                if isinstance(result := self._results.get_nowait(), tuple):
                    yield result[0]
                else:
                    self.open -= 1
                    if result:
                        raise result

    def close(self) -> None:
        """Have each thread end once the jobs before now are done."""
        for _ in range(self._threads):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                for result in job():
                    self._results.put((result,))
            except Exception as error:  # noqa: BLE001 - raised again in the owner's thread
                self._results.put(error)
                self._needs_owner.set()
            else:
                self._results.put(None)
                if self._jobs.qsize() <= self._most_threads * _BACKLOG_PER_THREAD // 2:
                    self._needs_owner.set()
