"""All that reaches the screen. Results go to stdout; progress, notices and errors to stderr.

Text is never read as markup, and control characters are shown and not obeyed. Rich is imported on first use, as
`--help` has no need of it.
"""

import io
import logging
import os
import re
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.progress import Progress
    from rich.text import Text

Part: TypeAlias = str | tuple[str, str]
"""Some text, or some text and its style."""

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORD = re.compile(r"^ *\S+|\S+")
_LONGEST_NAME = 80
_NARROWEST_TEXT = 12
_GAP = 2
_WIDEST_PROSE = 100
_SECONDS_BETWEEN_LINES = 10


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found.group())[1:-1], text.replace("\r\n", "\n"))


def say(*parts: Part, indent: int = 0, hang: int = 0, err: bool = False) -> None:
    """Print a paragraph. Lines after the first are indented by `hang` more."""
    console = _console(err=err)
    lines = _text(parts).wrap(console, max(20, min(console.width, _WIDEST_PROSE) - indent - hang))
    for number, line in enumerate(lines):
        line.rstrip()
        console.print(_text([" " * (indent + hang * bool(number)) if line else ""]) + line, soft_wrap=True)


def line(*parts: Part, err: bool = False) -> None:
    """Print one line that is never broken, so that it can be copied or searched."""
    _console(err=err).print(_text(parts), soft_wrap=True)


def notice(*parts: Part) -> None:
    """Wrapped for a reader, and on one line for a log."""
    (say if sys.stderr.isatty() else line)(*parts, err=True)


def error(cause: str) -> None:
    notice(("Error: ", "bold red"), cause)


def table(header: Sequence[str], rows: Iterable[Sequence[Part]], *, left: Collection[int] = (0,)) -> None:
    """Print a table. Columns align right, but for those in `left`, which wrap when room is short.

    A name is never broken, so that it can be copied: the table runs past the screen's edge instead.
    """
    from rich.cells import cell_len
    from rich.table import Table

    cells = [[_text([cell]) for cell in row] for row in (header, *rows)]
    columns = [[row[at].plain for row in cells if at < len(row)] for at in range(len(header))]
    widths = [max(cell_len(each) for cell in column for each in cell.split("\n")) for column in columns]
    least = {at: narrowest(columns[at]) for at in left if at < len(header)}
    gaps = _GAP * (len(header) - 1)
    for _ in range(sum(widths) + gaps - width()):
        if can_give := [at for at in least if widths[at] > least[at]]:
            widths[max(can_give, key=widths.__getitem__)] -= 1

    grid = Table(box=None, pad_edge=False, header_style="bold", padding=(0, _GAP, 0, 0))
    for at, title in enumerate(cells[0]):
        grid.add_column(title, justify="left" if at in left else "right", width=widths[at], overflow="fold")
    for row in cells[1:]:
        grid.add_row(*row)
    _print_trimmed(grid, sum(widths) + gaps + _GAP)


def narrowest(cells: Iterable[str]) -> int:
    """Return how narrow a column may be wrapped with none of the names in these cells broken."""
    words = (word for cell in cells for word in _WORD.findall(cell) if len(word) <= _LONGEST_NAME and word.isascii())
    return max([_NARROWEST_TEXT, *map(len, words)])


def width() -> int:
    return _console(err=False).width


def abandon(stream: IO[str]) -> None:
    """Stop writing to a stream whose reader, such as `head`, has gone. The work goes on, and its exit code stands."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _print_trimmed(renderable: "RenderableType", room: int) -> None:
    from rich.text import Text

    console = _console(err=False)
    for segments in console.render_lines(renderable, console.options.update_width(room), pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        text.rstrip()
        console.print(text, soft_wrap=True)


def _text(parts: Iterable[Part]) -> "Text":
    from rich.text import Text

    return Text.assemble(*(harmless(part) if isinstance(part, str) else (harmless(part[0]), part[1]) for part in parts))


def _console(*, err: bool) -> "Console":
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            abandon(self.file)

    progress.hide()
    return Plain(stderr=err, highlight=False, markup=False, emoji=False)


class _Progress:
    """A bar on a terminal; elsewhere, a line now and then. The bar makes way for whatever is printed."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._task = ""
        self._reported = 0.0

    def __call__(self, task: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if task != self._task:
            self.hide()
            self._task, self._reported = task, now
        if total is not None and done >= total:
            self.hide()
        elif sys.stderr.isatty():
            bar = self._bar or self._show(task)
            bar.update(bar.task_ids[0], completed=done, total=total)
        elif now - self._reported > _SECONDS_BETWEEN_LINES:
            self._reported = now
            notice(f"{task}: {done:,}" + ("" if total is None else f" of {total:,}"))

    def hide(self) -> None:
        bar, self._bar = self._bar, None
        if bar:
            bar.stop()

    def _show(self, task: str) -> "Progress":
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

        columns = TextColumn(task, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        bar = Progress(*columns, console=_console(err=True), transient=True, redirect_stdout=False)
        bar.add_task(task, total=None)
        bar.start()
        self._bar = bar
        return bar


progress = _Progress()


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


@contextmanager
def attached() -> Iterator[None]:
    """Show the library's notices for the length of a command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    logger, handler = logging.getLogger("traitgraph"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        progress.hide()
        logger.removeHandler(handler)
