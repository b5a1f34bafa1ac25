"""An agent that is a Python function of the user's."""

import asyncio
import inspect
import re
import sys
import sysconfig
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.replay.chat import ChatMessages, turn_in
from traitgraph.store.replays import AgentTurn

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


class FunctionTarget:
    """Calls a plain or an async function with the messages."""

    takes_tools = False

    def __init__(self, function: Callable[..., object], name: str | None = None) -> None:
        inner = inspect.unwrap(function.func if isinstance(function, partial) else function)
        named = inner if hasattr(inner, "__qualname__") else type(inner)
        self.name = name or f"{named.__module__}:{named.__qualname__}"
        bound = [*function.args, *function.keywords.values()] if isinstance(function, partial) else []
        self.version = digest(
            [self.name, _plain(bound), *_own_parts(named), *_sources(inspect.getmodule(named), set())]
        )
        self._function = function

    def ask(self, messages: ChatMessages, _tools: object, timeout: float) -> AgentTurn:
        """Return the function's answer, or the cause of there being none."""
        outcome: Future[AgentTurn] = Future()

        def call() -> None:
            try:
                answer = self._function(messages)
                if inspect.isawaitable(answer):
                    answer = asyncio.run_coroutine_threadsafe(_awaited(answer, timeout), _event_loop()).result()
                    if isinstance(answer, BaseException):
                        raise answer
                outcome.set_result(turn_in(answer))
            except BaseException as error:  # noqa: BLE001 - the user's own code, which may even exit
                outcome.set_result(AgentTurn(cause=f"it raised {type(error).__name__}: {error}".removesuffix(": ")))

        # A thread cannot be stopped, so one that hangs is left behind, and must not keep the process alive.
        threading.Thread(target=call, daemon=True).start()
        try:
            return outcome.result(timeout)
        except TimeoutError:
            return AgentTurn(cause=f"it gave no answer in {timeout:g} seconds")


def function_named(name: str, folder: Path) -> FunctionTarget:
    """Import `MODULE:FUNCTION`, looking in the folder first, as `python -m` would."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    module, _, attribute = name.partition(":")
    try:
        function = resolve_name(f"{module.removesuffix('.py').replace('/', '.')}:{attribute}")
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's own code
        raise InputError(f"{name} cannot be imported from {folder}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise InputError(f"{name} is not a function.")
    return FunctionTarget(function, name)


async def _awaited(answer: Awaitable[object], timeout: float) -> object:
    try:
        return await asyncio.wait_for(answer, timeout + 1)
    except SystemExit as error:
        # Raised here, it would end the loop for every other call.
        return error


_starting = threading.Lock()


def _event_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    """Return the one loop for all async calls: a client that the user's module has made is bound to its first."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _own_parts(function: Any) -> Iterator[object]:
    """Yield what tells a function from others of its name, where no file does: as in a notebook, or a closure."""
    with suppress(OSError, TypeError):
        yield inspect.getsource(function)
    if inspect.isfunction(function):
        yield _plain([*(cell.cell_contents for cell in function.__closure__ or ()), *(function.__defaults__ or ())])


def _sources(module: ModuleType | None, seen: set[ModuleType]) -> Iterator[object]:
    """Yield the text of a module, the prose in its variables, and the same of the user's own modules that it uses."""
    file = getattr(module, "__file__", None)
    if module is None or module in seen or (seen and (not file or file.startswith(_LIBRARIES))):
        return
    seen.add(module)
    with suppress(OSError, TypeError):
        yield inspect.getsource(module)
    for name, value in list(vars(module).items()):
        # A notebook keeps the text of its cells in `_i`, `_i1` and so on.
        if re.fullmatch(r"__.*|_i*\d*", name):
            continue
        if isinstance(value, str):
            # A prompt may have been read from a file. A single word may be a key, or an id that is new each time.
            yield from [value] * (" " in value)
        elif inspect.ismodule(value) or inspect.isroutine(value) or inspect.isclass(value):
            yield from _sources(inspect.getmodule(value), seen)


def _plain(values: list[object]) -> list[object]:
    return [each for each in values if isinstance(each, str | int | float)]
