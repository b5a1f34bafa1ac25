"""Write a file so that it appears whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written_whole(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield an empty draft beside `target`, which replaces it when the block ends and is removed if the block raises.

    The draft is created on entry, so a bad path fails before the work is done. An existing target keeps its mode, and a
    link keeps pointing at it. Close the draft within the block. With `durable=False` there is no wait for the disk:
    the file survives a kill, but perhaps not a power cut.
    """
    if target.is_symlink():
        target = Path(os.path.realpath(target))
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    draft = target.parent / f".traitgraph-{secrets.token_hex(6)}.part"
    # From the start, others can read no more of the draft than of the target. Its owner must be able to write it.
    draft.touch(0o666 if mode is None else mode | 0o600, exist_ok=False)
    try:
        yield draft
        if durable:
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
