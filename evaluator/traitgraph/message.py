"""A message: one thing that an agent said."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeAlias

from traitgraph.hashing import digest

MetaValue: TypeAlias = str | int | float | bool


@dataclass(frozen=True, kw_only=True, slots=True)
class Message:
    """Readers hand over only what Neo4j can hold: no lone surrogate, no NaN, no integer beyond 64 bits."""

    id: str
    content: str
    prompt: str | None = None
    evidence: str | None = None
    """A bounded digest of the tool calls and results that came before the message."""
    agent: str | None = None
    source: str | None = None
    source_id: str | None = None
    conversation: str | None = None
    created_at: datetime | None = None
    follows: str | None = None
    """The id of the message before this one in its conversation."""
    meta: Mapping[str, MetaValue] = field(default_factory=dict)
    """Other columns, by name, without the `meta_` prefix."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Scores that came with the file, by trait."""
    screened: frozenset[str] = frozenset()
    """Those of `scores` that the file marks as made by the offline screen."""

    @property
    def text_hash(self) -> str:
        """Identifies all that a judge can see of the message."""
        return digest([self.content, self.prompt, self.evidence])
