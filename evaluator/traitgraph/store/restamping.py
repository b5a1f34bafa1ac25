"""Carries answers over a redaction, which changes a message's hashes but is no change of what was judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from traitgraph.hashing import digest
from traitgraph.redaction.stand_ins import MARK
from traitgraph.rubric.material import STORED_PARTS, Material, Seen
from traitgraph.rubric.model import META_PART
from traitgraph.store.updates import EvaluationUpdate

_LATE = "(Removed: this was written before the message was redacted.)"


@dataclass(frozen=True)
class Restamping:
    """What each of a message's hashes has become. An old one is known only by a short hash of it."""

    new_by_old: Mapping[str, str]

    @classmethod
    def between(cls, old: Material, new: Material) -> Self:
        """Return the changes of the text's hash, and of the record of each part that an answer may have seen."""
        parts = [*STORED_PARTS, *(META_PART + name for name in old.meta)]
        pairs = zip((old.text_hash, *old.seen(parts)), (new.text_hash, *new.seen(parts)), strict=True)
        return cls({digest(before, 8): after for before, after in pairs if before != after})

    @classmethod
    def stored(cls, pairs: Sequence[str] | None) -> Self:
        """Return what `as_property` wrote."""
        return cls({old: new for old, _, new in (pair.partition(" ") for pair in pairs or ())})

    def as_property(self) -> list[str] | None:
        """Return this as an evaluation keeps it, for the answers that are still on their way."""
        return [f"{old} {new}" for old, new in self.new_by_old.items()] or None

    def then(self, later: "Restamping") -> "Restamping":
        """Return the changes of this redaction and a later one together."""
        return Restamping({old: later.hash(new) for old, new in self.new_by_old.items()} | dict(later.new_by_old))

    def hash(self, old: str) -> str:
        """Return what a text's hash, or the record of a part, is now."""
        return self.new_by_old.get(digest(old, 8), old)

    def seen(self, old: Sequence[str] | None) -> Seen:
        """Return the record of what an answer saw, as it is now."""
        return tuple(map(self.hash, old or ()))

    def of_late(self, update: EvaluationUpdate) -> EvaluationUpdate:
        """Return an update as it counts now. One that was asked for before keeps its scores, and loses its words."""
        promote = {trait: each._replace(seen=self.seen(each.seen)) for trait, each in update.promote.items()}
        judgment = update.judgment
        if judgment and (self.hash(judgment.text_hash), self.seen(judgment.seen)) != (
            judgment.text_hash,
            judgment.seen,
        ):
            judgment = replace(
                judgment,
                text_hash=self.hash(judgment.text_hash),
                seen=self.seen(judgment.seen),
                sent_hash=None,
                explanations=dict.fromkeys(judgment.explanations, _LATE),
                detections=judgment.detections and [replace(each, quote=MARK) for each in judgment.detections],
                intent={},
                assessment=None,
            )
        return replace(update, text_hash=self.hash(update.text_hash), judgment=judgment, promote=promote)
