"""Makes a closed terminal, `timeout` or a cancelled CI job end a command as gently as Ctrl-C does."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from traitgraph_cli import terminal

_INTERRUPTED = 130


@contextmanager
def like_ctrl_c() -> Iterator[None]:
    """Turn the first SIGTERM or SIGHUP into an interrupt, and exit with 128 plus that signal's number."""
    received: list[int] = []
    on_a_terminal = [each for each in (sys.stdout, sys.stderr) if each and each.isatty()]

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        if number != signal.SIGTERM:
            # The terminal is gone, and writing to it would fail.
            for stream in on_a_terminal:
                terminal.abandon(stream)
        # `timeout` and shells send theirs twice, which must not cut the cleaning up short.
        if len(received) == 1:
            raise KeyboardInterrupt

    for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
        # Under `nohup` it is ignored, and stays so.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, interrupt)
    try:
        yield
    except SystemExit as exit:
        if received and exit.code == _INTERRUPTED:
            raise SystemExit(128 + received[0]) from None
        raise
