"""The optional parts of a request, and which of them a server is sent. Servers differ in what they take."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

Bounds: TypeAlias = Literal["tight", "arrays", "none"]
"""How far the answer's schema is bounded: see `bounds.py`."""

_OPENAI_MODEL = re.compile(r"(ft:)?(gpt-\d|o\d)")
_EXPLICIT_CACHING = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_ABOUT_THE_SCHEMA = re.compile(r"schema|grammar|response_format|maxLength|m(ax|in)Items|prefixItems", re.IGNORECASE)
_LOOSER: dict[Bounds, Bounds] = {"tight": "arrays", "arrays": "none"}


@dataclass(frozen=True, kw_only=True)
class ServerDialect:
    """What one model on one server is sent, beyond the parts that every request has."""

    bounds: Bounds
    fields: frozenset[str]
    """The optional fields of the request."""
    may_think: bool = False
    """Whether the model is likely to spend output tokens on reasoning without being asked to."""

    @classmethod
    def guess(cls, seller: str | None, model: str) -> Self:
        """Return the dialect to start with. A model of OpenAI's at another address is taken to be behind a proxy."""
        if seller == "openrouter":
            return cls(bounds="arrays", fields=frozenset({"provider"}), may_think=True)
        if seller in ("openai", "azure") or _OPENAI_MODEL.match(model):
            caching = {"prompt_cache_options"} if _EXPLICIT_CACHING.match(model) else set()
            return cls(bounds="arrays", fields=frozenset({"store", "prompt_cache_key", *caching}), may_think=True)
        # Ollama documents only the older name of the output limit.
        return cls(bounds="tight", fields=frozenset({"store", "max_tokens"}))

    def without(self, complaint: str) -> Self | None:
        """Return the dialect less what a server's error complains of, or `None` if that is nothing optional."""
        words = set(re.findall(r"\w+", complaint.replace("prompt_cache_breakpoint", "prompt_cache_options")))
        # Without `provider`, OpenRouter may drop the schema and not say so.
        if named := self.fields & words - {"provider"}:
            return replace(self, fields=self.fields - named)
        if self.bounds in _LOOSER and _ABOUT_THE_SCHEMA.search(complaint):
            return replace(self, bounds=_LOOSER[self.bounds])
        return None
