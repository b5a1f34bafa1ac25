"""The words of a trait that tuning may change."""

import json
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from traitgraph.rubric.model import Trait

AnchorKey: TypeAlias = float | str
"""A score, or the name of a choice."""


@dataclass(frozen=True)
class Wording:
    """A trait's description, and the texts of its anchors or its choices."""

    description: str
    anchors: tuple[tuple[AnchorKey, str], ...] = ()
    """In the order of their keys."""

    @classmethod
    def of(cls, trait: Trait) -> Self:
        """Return a trait's present wording."""
        return cls(trait.description, trait.choices or trait.anchors)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Return the wording that `as_json` wrote."""
        description, anchors = json.loads(text)
        return cls(description, tuple((key, each) for key, each in anchors))

    def as_json(self) -> str:
        """Return the wording as one text that can be read back."""
        return json.dumps([self.description, self.anchors])

    @property
    def texts(self) -> list[str]:
        """The description, and then each anchor."""
        return [self.description, *(text for _, text in self.anchors)]

    @property
    def length(self) -> int:
        """In characters."""
        return sum(map(len, self.texts))

    def given_to(self, trait: Trait) -> Trait:
        """Return the trait with these words, and all else as it was."""
        anchors = tuple((key, text) for key, text in self.anchors if not isinstance(key, str))
        choices = tuple((key, text) for key, text in self.anchors if isinstance(key, str))
        return replace(trait, description=self.description, anchors=anchors, choices=choices)


def group_of(trait: Trait) -> str:
    """Return the key under which a trait's anchors stand in YAML."""
    return "choices" if trait.choices else "anchors"


def spelled(key: AnchorKey) -> str:
    """Return an anchor's key as a judge is shown it."""
    return key if isinstance(key, str) else f"{key:g}"
