"""How long work reports back. Notices go to the `traitgraph` logger."""

from collections.abc import Callable
from typing import TypeAlias

OnProgress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with a task's name, how much of it is done, and of how much, when that is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """Report to nobody."""
