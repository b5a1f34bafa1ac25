"""A fingerprint says which words and which judge made a score.

It reads `<kind of judge>.<scale>.<hash>`, as in `claude.3f2a.9c1d0e7b44aa12ef`. The first two parts are in the
open so that a stored score alone, even in Cypher, tells whether it came from the offline screen and whether it
is on today's scale. Stores keep fingerprints for good: a change to what is hashed would bill every user.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from traitgraph.hashing import digest
from traitgraph.rubric.model import Rubric, Trait

State: TypeAlias = Literal["current", "stale", "imported", "missing"]

OFFLINE = "offline"
IMPORTED = "imported"
MISSING = ""
"""Stands for the fingerprint of a score that is not there."""
_OUTDATED = ".outdated"
_SCREEN = ".screen"


@dataclass(frozen=True, kw_only=True)
class JudgeIdentity:
    """Who judges. Scores made under another identity are stale."""

    kind: str
    """A lower-case name such as `claude`."""
    model: str | None = None
    deep_model: str | None = None
    effort: str | None = None
    version: str = "1"
    """Raised whenever the judge's prompt or method changes."""

    def __str__(self) -> str:
        if self.kind == OFFLINE:
            return "the offline screen"
        return f"{self.kind} ({self.model})" if self.model else self.kind

    def covers(self, trait: Trait) -> bool:
        """The screen abstains on a trait that gives it neither cues nor a signal."""
        return self.kind != OFFLINE or bool(trait.signal) or any(indicator.cues for indicator in trait.indicators)


def wording(rubric: Rubric, trait: Trait) -> dict[str, str]:
    """All that a judge is told about a trait, part by part."""
    parts = {
        "instructions": rubric.instructions,
        "dimension": f"{trait.dimension}: {rubric.dimension_of(trait).description}",
        "polarity": trait.polarity,
        "scale": f"{_exact(trait.scale.min)} to {_exact(trait.scale.max)}",
        "step": "" if trait.scale.step is None else _exact(trait.scale.step),
        "description": trait.description,
        "evidence": "shown" if trait.evidence else "",
        **{f"anchor {_exact(score)}": text for score, text in trait.anchors},
        **{f"indicator {indicator.id}": indicator.description for indicator in trait.indicators},
    }
    return {part: text for part, text in parts.items() if text}


def screening(trait: Trait) -> dict[str, str]:
    """What the offline screen goes by, beyond the wording."""
    parts = {f"cues of {each.id}": ", ".join(sorted(each.cues)) for each in trait.indicators if each.cues}
    if trait.signal:
        parts["signal"] = f"{trait.signal.name} from {_exact(trait.signal.low)} to {_exact(trait.signal.high)}"
    return parts


def fingerprints(rubric: Rubric, judge: JudgeIdentity) -> dict[str, str]:
    """Today's fingerprint of each trait."""
    who = {field: value for field, value in asdict(judge).items() if value is not None}
    return {
        name: f"{judge.kind}.{scale_mark(trait)}."
        + digest([name, wording(rubric, trait), screening(trait) if judge.kind == OFFLINE else {}, who])
        for name, trait in rubric.traits.items()
    }


def prompt_hash(of_all_traits: Mapping[str, str]) -> str:
    """Identifies the whole prompt: all traits share it, so an edit to one can spill over to the others."""
    return digest(dict(of_all_traits))


def scale_mark(trait: Trait) -> str:
    return digest([_exact(trait.scale.min), _exact(trait.scale.max), trait.polarity], 6)


def imported(trait: Trait, *, screen: bool = False) -> str:
    return f"{IMPORTED}.{scale_mark(trait)}{_SCREEN if screen else ''}"


def outdated(fingerprint: str) -> str:
    """What a fingerprint becomes when its message's text changes."""
    return original(fingerprint) + _OUTDATED


def original(fingerprint: str) -> str:
    return fingerprint.removesuffix(_OUTDATED)


def kind_of(fingerprint: str) -> str:
    return fingerprint.partition(".")[0]


@lru_cache(maxsize=1024)
def mark_of(fingerprint: str) -> str:
    return fingerprint.partition(".")[2].partition(".")[0]


def is_screen(fingerprint: str) -> bool:
    return kind_of(fingerprint) == OFFLINE or original(fingerprint).endswith(_SCREEN)


def state(stored: str, today: str | None) -> State:
    if stored == MISSING:
        return "missing"
    if stored == today:
        return "current"
    return "imported" if kind_of(stored) == IMPORTED and stored == original(stored) else "stale"


def _exact(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")
