"""Runs many messages through a judge at once.

Threads, not asyncio: the SDK's blocking client costs less CPU, and nothing clashes with a notebook's event loop.
"""

import logging
import queue
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from traitgraph.judging.retries import Asker
from traitgraph.judging.spool import Spool
from traitgraph.judging.throttle import Throttle
from traitgraph.runs.calls import Change, Task, change_for
from traitgraph.runs.outcome import Outcome, count_call
from traitgraph_graph.errors import StoreError

log = logging.getLogger("traitgraph")

T = TypeVar("T")

# Enough to keep the threads busy while a page is read or written, and few enough to stop soon when the store is gone.
_BACKLOG_PER_THREAD = 4
_POLL_SECONDS = 0.2


class Pool(Generic[T]):
    """Each job yields results, which the thread that owns the pool takes in the order of their arrival."""

    def __init__(self, throttle: Throttle) -> None:
        self.open = 0
        self._throttle = throttle
        self._jobs: queue.SimpleQueue[Callable[[], Iterable[T]] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[tuple[T] | Exception | None] = queue.SimpleQueue()
        self._threads = 0

    @property
    def full(self) -> bool:
        return self.open >= self._throttle.concurrency * _BACKLOG_PER_THREAD

    def submit(self, job: Callable[[], Iterable[T]]) -> None:
        self.open += 1
        self._jobs.put(job)
        if self._threads < min(self.open, self._throttle.concurrency):
            self._threads += 1
            # A daemon, so that a second Ctrl-C can quit with calls still in flight.
            threading.Thread(target=self._work, daemon=True).start()

    def take(self, *, wait: bool) -> Iterator[T]:
        with suppress(queue.Empty):
            result = self._results.get(wait, _POLL_SECONDS)
            while True:
                if isinstance(result, tuple):
                    yield result[0]
                else:
                    self.open -= 1
                    if result:
                        raise result
                result = self._results.get_nowait()

    def close(self) -> None:
        for _ in range(self._threads):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                for result in job():
                    self._results.put((result,))
            except Exception as error:  # noqa: BLE001 - raised again in the owner's thread
                self._results.put(error)
            else:
                self._results.put(None)


@contextmanager
def gentle_interrupt(throttle: Throttle) -> Iterator[None]:
    """The first Ctrl-C stops new calls, and the second quits."""
    ours = threading.current_thread() is threading.main_thread()
    if not ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def on_first(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        throttle.stopped = ("interrupted", "Ctrl-C")

    signal.signal(signal.SIGINT, on_first)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


class Sink(Protocol):
    """Where answers go."""

    outcome: Outcome

    def hold(self, change: Change, spooled: Path | None) -> None: ...

    def flush_if_due(self) -> None: ...

    def flush(self) -> None: ...


class Dispatcher:
    """Asks for each task and records each answer. However it ends, no answer that arrived is lost."""

    def __init__(self, asker: Asker, sink: Sink, spool: Spool | None, on_done: Callable[[], None]) -> None:
        self._asker = asker
        self._throttle = asker.throttle
        self._sink = sink
        self._spool = spool
        self._on_done = on_done
        self._pool: Pool[tuple[Change, Path | None, bool]] = Pool(asker.throttle)
        self._store_is_up = True

    def run(self, tasks: Iterable[Task]) -> None:
        try:
            with gentle_interrupt(self._throttle):
                try:
                    self._feed(tasks)
                except Exception as error:
                    self._throttle.stop("store", str(error))
                    self._store_is_up = not isinstance(error, StoreError)
                    self._drain()
                    raise
                self._drain()
        finally:
            self._pool.close()

    def _feed(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            if self._throttle.stopped:
                break
            self._pool.submit(partial(self._answers, task))
            self._collect(wait=False)
            while self._pool.full and not self._throttle.stopped:
                self._collect(wait=True)
        while self._pool.open and not self._throttle.stopped:
            self._collect(wait=True)

    def _drain(self) -> None:
        if self._throttle.stopped and self._throttle.stopped[0] == "interrupted":
            log.warning("Waiting for the answers in flight. Press Ctrl-C again to quit without them.")
        while self._pool.open:
            for change, file, last in self._pool.take(wait=True):
                self._count(change, last=last)
                if self._store_is_up:
                    self._sink.hold(change, file)
        if self._store_is_up:
            self._sink.flush()

    def _collect(self, *, wait: bool) -> None:
        for change, file, last in self._pool.take(wait=wait):
            self._count(change, last=last)
            self._sink.hold(change, file)
        self._sink.flush_if_due()

    def _count(self, change: Change, *, last: bool) -> None:
        count_call(self._sink.outcome, change.judgment or {}, last=last)
        self._on_done()

    def _answers(self, task: Task) -> Iterator[tuple[Change, Path | None, bool]]:
        for request, answer, last in self._asker.ask(task.request):
            change, file = change_for(replace(task, request=request), answer, last=last), None
            try:
                file = self._spool.keep(change) if self._spool else None
            except OSError as error:
                self._throttle.stop("store", f"answers cannot be kept on disk: {error}")
            yield change, file, last
