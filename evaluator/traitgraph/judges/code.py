"""Runs a rubric's code checks. They cost nothing, and need no key."""

import json
import sys
from collections import Counter
from collections.abc import Callable
from types import ModuleType
from unicodedata import normalize

from traitgraph.hashing import digest
from traitgraph.judges.protocol import FREE, Answer, Request, Score, Scored
from traitgraph.judges.shown import Shown
from traitgraph.rubric.checks import compiled_pattern, schema_validator
from traitgraph.rubric.fingerprint import CODE_CHECKS
from traitgraph.rubric.model import Check
from traitgraph.rubric.scales import NOT_APPLICABLE

_SECONDS_A_SEARCH = 1.0
_SLOW_SEARCHES = 3
"""After this many, a pattern is not tried again in the run."""
_QUOTED = 200


class _CannotTell(Exception):
    """The check neither passed nor failed. The text is the cause."""


class CodeJudge:
    """Answers the traits that have a `check`. Python checks run only when `allow_code`."""

    identity = CODE_CHECKS

    def __init__(self, *, allow_code: bool) -> None:
        self._allow_code = allow_code
        self._modules: dict[str, ModuleType | str] = {}
        self._slow_searches: Counter[str] = Counter()

    def judge(self, request: Request) -> Answer:
        """Run each check. One that cannot tell leaves a gap with its cause, and never a fail."""
        scores, spoiled = {}, {}
        for trait in request.traits:
            assert trait.check
            try:
                scores[trait.name] = self._run(trait.check, request.shown)
            except _CannotTell as error:
                spoiled[trait.name] = str(error)
        return Scored(scores=scores, spoiled=spoiled, receipt=FREE)

    def _run(self, check: Check, shown: Shown) -> Score:
        match check.kind:
            case "json" | "json_schema":
                return _as_json(shown.content, check.source)
            case "regex" | "no_regex":
                found = self._search(check.argument, shown.content)
                why = "The pattern is not in the message." if found is None else f'The message has "{found[:_QUOTED]}".'
                return Score(float((found is not None) == (check.kind == "regex")), why)
            case "equals":
                same = _plain(shown.content) == _plain(shown.reference or "")
                return Score(float(same), f"The message {'equals' if same else 'differs from'} the reference.")
            case "python":
                return _call(self._function(check), shown)

    def _search(self, pattern: str, text: str) -> str | None:
        if self._slow_searches[pattern] < _SLOW_SEARCHES:
            try:
                found = compiled_pattern(pattern).search(text, timeout=_SECONDS_A_SEARCH)
            except (TimeoutError, MemoryError):
                self._slow_searches[pattern] += 1
            else:
                return found.group() if found else None
        raise _CannotTell(f"the pattern takes over {_SECONDS_A_SEARCH:g} s on some messages; simplify its repeats")

    def _function(self, check: Check) -> Callable[[Shown], object]:
        if not self._allow_code:
            raise _CannotTell("Python checks run only under --allow-code")
        if check.source not in self._modules:
            self._modules[check.source] = _module(check.source)
        module = self._modules[check.source]
        if isinstance(module, str):
            raise _CannotTell(module)
        function: Callable[[Shown], object] | None = getattr(module, check.argument, None)
        if not callable(function):
            raise _CannotTell(f"the check's file has no function {check.argument}")
        return function


def _module(source: str) -> ModuleType | str:
    """Run the very text that was fingerprinted as a module, or return why it cannot be run."""
    module = ModuleType(f"traitgraph_check_{digest(source)}")
    # Dataclasses look their module up here.
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, "the check's file", "exec"), vars(module))
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's own code
        return f"the check's file raised {error!r:.{_QUOTED}}"
    return module


def _call(function: Callable[[Shown], object], shown: Shown) -> Score:
    try:
        result = function(shown)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's own code
        raise _CannotTell(f"the check raised {error!r:.{_QUOTED}}") from None
    passed, why = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
    if not isinstance(passed, bool | None):
        raise _CannotTell(f"the check returned a {type(passed).__name__}, not True, False or None")
    return Score(NOT_APPLICABLE if passed is None else float(passed), str(why))


def _as_json(text: str, schema: str) -> Score:
    def refuse(word: str) -> object:
        raise ValueError(f"{word} is not JSON")

    try:
        document = json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise _CannotTell("the message is nested too deeply to check") from None
    except ValueError as error:
        return Score(0.0, f"The message is not JSON: {error}.")
    if not schema:
        return Score(1.0, "The message is JSON.")
    try:
        fault = next(schema_validator(schema).iter_errors(document), None)
    except ValueError as error:
        raise _CannotTell(f"the schema cannot be applied ({str(error)[:_QUOTED]})") from None
    return Score(0.0, f"{fault.message[:_QUOTED]}.") if fault else Score(1.0, "The message keeps to the schema.")


def _plain(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))
