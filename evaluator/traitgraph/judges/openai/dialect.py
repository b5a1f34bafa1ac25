"""The parts of a request that servers differ on, and what to try next when one rejects them.

A rejected schema loses its bounds, then becomes any JSON, and then is left to the prompt. An optional field is left
out, and a limit that is too high is lowered. `effort` and `temperature` are never left out, as they are part of a
fingerprint: the run stops. OpenRouter is told to use only providers that take the whole request.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

AnswerFormat: TypeAlias = Literal["tight", "arrays", "unbounded", "json", "text"]
"""How an answer is held to its shape: by a schema with fewer and fewer bounds, as any JSON, or by the prompt alone."""

LIMIT_NAMES = frozenset({"max_tokens", "max_completion_tokens"})
NO_PROVIDER = "No endpoints found that can handle the requested parameters"
"""All that OpenRouter says when none of a model's providers takes some part of the request."""

_OPENAI_MODEL = re.compile(r"(ft:)?(gpt-\d|o\d)")
_EXPLICIT_CACHING = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_ABOUT_THE_FORMAT = re.compile(
    r"schema|grammar|response.format|json.(object|mode)|structured.output|maxLength|m(ax|in)Items|prefixItems",
    re.IGNORECASE,
)
_LIMIT_TOO_HIGH = re.compile(
    r"max_\w*tokens.*(too (large|high)|at most|range|less than|between|exceed|maximum|<=| > )", re.IGNORECASE
)
_LOOSER: dict[AnswerFormat, AnswerFormat] = {
    "tight": "arrays",
    "arrays": "unbounded",
    "unbounded": "json",
    "json": "text",
}


def likely_thinks(seller: str | None, model: str) -> bool:
    """Say whether a model should have room to think from its first call on."""
    return seller in ("openrouter", "openai", "azure") or bool(_OPENAI_MODEL.match(model))


def is_limit_too_high(complaint: str) -> bool:
    """Say whether a server's error is about the value of the limit on output, and not its name."""
    return bool(_LIMIT_TOO_HIGH.search(complaint))


@dataclass(frozen=True, kw_only=True)
class ServerDialect:
    """What one model on one server is sent, beyond the parts that every request has."""

    format: AnswerFormat
    fields: frozenset[str]
    """The optional fields of the request, with at least one of the `LIMIT_NAMES`."""
    highest_limit: int | None = None
    """The highest limit on output that the server takes, if it has said so."""

    @classmethod
    def guess(cls, seller: str | None, model: str) -> Self:
        """Return the dialect to start with. A model of OpenAI's at another address is taken to be behind a proxy."""
        if seller == "openrouter":
            return cls(format="arrays", fields=frozenset({"provider", "max_tokens"}))
        if seller in ("openai", "azure") or _OPENAI_MODEL.match(model):
            caching = {"prompt_cache_options"} if _EXPLICIT_CACHING.match(model) else set()
            fields = {"store", "max_completion_tokens", "prompt_cache_key", *caching}
            return cls(format="arrays", fields=frozenset(fields))
        # Some servers ignore the name that they do not know, and would then have no limit.
        return cls(format="tight", fields=LIMIT_NAMES | {"store"})

    def alternatives(self, complaint: str, limit: int) -> Iterator[Self]:
        """Yield the dialects that a server might take, the likeliest first, after it rejected this one and limit."""
        if is_limit_too_high(complaint):
            numbers = (int(each.replace(",", "")) for each in re.findall(r"\b\d+(?:,\d{3})*\b", complaint))
            if highest := max((each for each in numbers if 1_000 <= each < limit), default=None):
                yield replace(self, highest_limit=highest)
            return
        words = re.findall(r"\w+", complaint.replace("prompt_cache_breakpoint", "prompt_cache_options"))
        # Without `provider`, OpenRouter may drop the limit and the schema, and not say so.
        if named := self.fields.intersection(words) - LIMIT_NAMES - {"provider"}:
            yield replace(self, fields=self.fields - named)
        if NO_PROVIDER in complaint:
            yield self._without_limit_name(min(self.fields & LIMIT_NAMES))
        elif name := next((word for word in words if word in self.fields & LIMIT_NAMES), None):
            yield self._without_limit_name(name)
        if self.format in _LOOSER and (NO_PROVIDER in complaint or _ABOUT_THE_FORMAT.search(complaint)):
            yield replace(self, format=_LOOSER[self.format])

    def _without_limit_name(self, name: str) -> Self:
        return replace(self, fields=(self.fields | LIMIT_NAMES) - {name})
