"""Notices when a server answers with another model than was asked for, as gateways and local servers do."""

import logging
import re
import threading

from traitgraph.judges.llm.memory import ServerMemory

log = logging.getLogger("traitgraph")

_LONGEST_NAME = 200
_MOST_REMEMBERED = 20
_SELLERS_PREFIX = re.compile(r"^.*(/|(?=claude))")
_SELLERS_SUFFIX = re.compile(
    r"([-@](\d{8}|\d{4}-\d\d-\d\d).*|-\d{3,4}|-v\d+:\d+|-0|[-:]latest|:(free|nitro|floor|online|exacto)|\.gguf)$"
)
_BEDROCK_VERSION = re.compile(r"^(claude.*)-v\d+$")


def is_same_model(one: str, other: str) -> bool:
    """Say whether two names differ only in what sellers add or reorder, such as a prefix or a date."""
    return _essence(one) == _essence(other)


def _essence(name: str) -> tuple[list[str], list[str]]:
    bare = _BEDROCK_VERSION.sub(r"\1", _SELLERS_SUFFIX.sub("", _SELLERS_PREFIX.sub("", name.lower())))
    return sorted(re.findall(r"[^\W\d_]+", bare)), re.findall(r"\d+", bare)


class StandIns:
    """The models that one server has answered with in place of those that it was asked for."""

    def __init__(self, memory: ServerMemory) -> None:
        self._memory = memory
        self._by_model: dict[str, list[str]] = {}
        self._warned_of: set[str] = set()
        self._lock = threading.RLock()

    def of(self, asked: str) -> list[str]:
        """Return the models that have answered for this one, in this run or lately."""
        with self._lock:
            if asked not in self._by_model:
                self._by_model[asked] = self._memory.recall(asked, "stand-ins", list[str]) or []
            return self._by_model[asked]

    def who_answered(self, asked: str, replied: object) -> str:
        """Return the model that was asked, unless a reply names another, of which this warns once."""
        named = isinstance(replied, str) and replied.isprintable() and replied[:_LONGEST_NAME]
        if not named or named == asked or is_same_model(named, asked):
            return asked
        with self._lock:
            if named not in self._warned_of:
                self._warned_of.add(named)
                log.warning("The server answers with %s, and not %s. The calls are recorded so.", named, asked)
            if named not in self.of(asked):
                self._by_model[asked] = [*self.of(asked), named][-_MOST_REMEMBERED:]
                self._memory.remember(asked, "stand-ins", self._by_model[asked])
        return named
