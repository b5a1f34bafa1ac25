"""Tunes Python, for as long as a run lasts, to work that makes many small objects on many threads."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_SECONDS_BETWEEN_THREADS = 0.001

_tuned = threading.Lock()


@contextmanager
def tuned_for_bulk_work() -> Iterator[None]:
    """Collect garbage less often and switch threads sooner, and put both settings back at the end.

    By default, collecting takes a tenth of a run's processor time, and a thread whose answer has come waits 5 ms for
    the one that is storing, at each read from its socket. Of runs that overlap, the first has the say.
    """
    if not _tuned.acquire(blocking=False):
        yield
        return
    (youngest, *older), interval = gc.get_threshold(), sys.getswitchinterval()
    try:
        # A threshold of 0 turns collecting off.
        gc.set_threshold(youngest and max(youngest, _OBJECTS_BETWEEN_COLLECTIONS), *older)
        sys.setswitchinterval(min(interval, _SECONDS_BETWEEN_THREADS))
        yield
    finally:
        gc.set_threshold(youngest, *older)
        sys.setswitchinterval(interval)
        _tuned.release()
