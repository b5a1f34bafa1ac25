"""Writes in the background, so that the client and the database work at the same time."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

T = TypeVar("T")


class Pipeline(Generic[T]):
    """Runs up to `depth` jobs at once. Their results and errors reach the submitting thread, in order."""

    def __init__(self, depth: int, on_result: Callable[[T], None]) -> None:
        self._depth = depth
        self._on_result = on_result
        self._threads = ThreadPoolExecutor(depth)
        self._open: deque[Future[T]] = deque()

    def submit(self, job: Callable[[], T]) -> None:
        """Start a job, once there is room for it."""
        self._wait_until(self._depth - 1)
        self._open.append(self._threads.submit(job))

    def poll(self) -> None:
        """Hand over the results that are ready."""
        while self._open and self._open[0].done():
            self._wait_until(len(self._open) - 1)

    def finish(self) -> None:
        """Wait for every job."""
        self._wait_until(0)

    def _wait_until(self, left: int) -> None:
        while len(self._open) > left:
            self._on_result(self._open.popleft().result())
