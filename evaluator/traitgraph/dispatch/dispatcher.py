"""Runs many messages through a judge at once."""

import logging
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType
from typing import Generic, Protocol, TypeVar

from traitgraph.dispatch.pool import Pool
from traitgraph.dispatch.retries import Exchange, RetryingCaller
from traitgraph.dispatch.throttle import Throttle
from traitgraph.errors import StoreError
from traitgraph.judges.protocol import Request

log = logging.getLogger("traitgraph")

# So that one very long conversation still uses several threads. Each further series pays for its history anew.
_LONGEST_SERIES = 500
_MOST_QUESTIONS_HELD = 6_400


class Question(Protocol):
    """A request, with whatever its caller wants back beside the answer."""

    @property
    def request(self) -> Request: ...

    @property
    def series(self) -> str | None:
        """Names the questions that build on each other's cached prompt. Those that come in a row are asked in turn."""

    @property
    def failed_before(self) -> bool:
        """Whether an earlier run failed on it too, so that another failure says nothing about the judge."""


Asked = TypeVar("Asked", bound=Question, contravariant=True)
Kept = TypeVar("Kept")


class Sink(Protocol[Asked, Kept]):
    """Where answers go."""

    def keep(self, question: Asked, exchange: Exchange) -> Kept:
        """Make an answer safe as soon as it arrives. This alone is called on the judge's threads."""

    def take(self, kept: Kept) -> None:
        """Accept what `keep` returned. This must not wait for the store."""

    def flush_if_due(self) -> None:
        """Start storing what was taken, if there is enough of it."""

    def flush(self) -> None:
        """Store all that was taken."""


@contextmanager
def gentle_interrupt(throttle: Throttle) -> Iterator[None]:
    """Make a signal that would raise `KeyboardInterrupt` stop new calls instead. Only Ctrl-C after that quits."""
    numbers = (each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP"))
    ours = threading.current_thread() is threading.main_thread()
    handlers = {each: handler for each in numbers if ours and callable(handler := signal.getsignal(each))}

    def on_signal(number: int, frame: FrameType | None) -> None:
        try:
            handlers[signal.Signals(number)](number, frame)
        except KeyboardInterrupt:
            if number == signal.SIGINT and throttle.stopped and throttle.stopped[0] == "interrupted":
                raise
            throttle.stopped = ("interrupted", "Ctrl-C" if number == signal.SIGINT else signal.Signals(number).name)

    for number in handlers:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


class Dispatcher(Generic[Asked, Kept]):
    """Asks each question and hands on each answer. However it ends, no answer that arrived is lost."""

    def __init__(self, caller: RetryingCaller, sink: Sink[Asked, Kept]) -> None:
        self._caller = caller
        self._throttle = caller.throttle
        self._sink = sink
        self._pool: Pool[Kept] = Pool(caller.throttle.concurrency)

    def run(self, questions: Iterable[Asked]) -> None:
        """Ask until the questions run out or the throttle stops, and wait for the calls in flight."""
        try:
            with gentle_interrupt(self._throttle):
                try:
                    self._feed(questions)
                except Exception as error:
                    self._throttle.stop("store", str(error))
                    self._drain()
                    if not isinstance(error, StoreError):
                        self._sink.flush()
                    raise
                self._drain()
                self._throttle.conclude()
                self._sink.flush()
        finally:
            self._pool.close()

    def _feed(self, questions: Iterable[Asked]) -> None:
        for job in _jobs(questions):
            if self._throttle.stopped:
                break
            self._pool.submit(partial(self._answers, job))
            self._collect(wait=False)
            while (self._pool.full or self._pool.open * len(job) > _MOST_QUESTIONS_HELD) and not self._throttle.stopped:
                self._collect(wait=True)
        while self._pool.open and not self._throttle.stopped:
            self._collect(wait=True)

    def _drain(self) -> None:
        if self._throttle.stopped and self._throttle.stopped[0] == "interrupted":
            log.warning("Waiting for the answers in flight. Press Ctrl-C again to quit without them.")
        while self._pool.open:
            for kept in self._pool.take(wait=True):
                self._sink.take(kept)

    def _collect(self, *, wait: bool) -> None:
        for kept in self._pool.take(wait=wait):
            self._sink.take(kept)
        self._sink.flush_if_due()
        self._throttle.seek_approval()

    def _answers(self, job: list[Asked]) -> Iterator[Kept]:
        return (
            self._sink.keep(question, exchange)
            for question in job
            for exchange in self._caller.ask(question.request, failed_before=question.failed_before)
        )


def _jobs(questions: Iterable[Asked]) -> Iterator[list[Asked]]:
    """Yield the questions that one thread asks in turn. A cached prompt can be read only once its answer has begun."""
    series: list[Asked] = []
    for question in questions:
        if question.series is None:
            yield [question]
            continue
        if series and (question.series != series[0].series or len(series) == _LONGEST_SERIES):
            yield series
            series = []
        series.append(question)
    if series:
        yield series
