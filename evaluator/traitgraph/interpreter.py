"""Tunes Python, for as long as a run lasts, to work that makes many small objects."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_tuned = threading.Lock()


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Collect garbage less often, and put the setting back at the end. Of runs that overlap, the first has the say.

    By default, collecting takes nearly a tenth of a run's processor time.
    """
    if not _tuned.acquire(blocking=False):
        yield
        return
    youngest, *older = gc.get_threshold()
    try:
        # A threshold of 0 turns collecting off.
        gc.set_threshold(youngest and max(youngest, _OBJECTS_BETWEEN_COLLECTIONS), *older)
        yield
    finally:
        gc.set_threshold(youngest, *older)
        _tuned.release()
