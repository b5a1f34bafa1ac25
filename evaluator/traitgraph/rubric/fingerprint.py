"""A fingerprint says which words and which judge made a score.

It reads `<kind of judge>.<scale>.<hash>`, as in `claude.3f2a.9c1d0e7b44aa12ef`. The first two parts are in the
open so that a stored score alone, even in Cypher, tells whether it came from the offline screen and whether it
is on today's scale. For a trait that sees context, the hash starts with a mark of what it sees and a hyphen.
Stores keep fingerprints for good: a change to what is hashed would bill every user.

The names in `sees` are in a fingerprint, and the context's hashes are on the message. `status` groups by fingerprint,
and would otherwise get a group for every message.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

from traitgraph.hashing import digest
from traitgraph.rubric.model import Rubric, Trait

ScoreState: TypeAlias = Literal["current", "stale", "imported", "missing"]

OFFLINE = "offline"
IMPORTED = "imported"
LABEL = "label"
CODE = "code"
CORRECTED = "corrected"
_OUTDATED = ".outdated"
_SCREEN = ".screen"


class Fingerprint(str):
    """A fingerprint, which is its stored text and knows what that text says."""

    @staticmethod
    @lru_cache(maxsize=4096)
    def stored(text: str | None) -> "Fingerprint":
        """Return the fingerprint that a store or a file holds. Where there is none, that is `MISSING`."""
        return Fingerprint(text or "")

    @classmethod
    def of_import(cls, trait: Trait, *, screen: bool = False) -> "Fingerprint":
        """Return the fingerprint of a score that came with a file, whose wording nobody knows."""
        return cls.stored(f"{IMPORTED}.{scale_mark(trait)}{_SCREEN if screen else ''}")

    @classmethod
    def of_label(cls, trait: Trait) -> "Fingerprint":
        """Return the fingerprint of a person's label, which holds for as long as the trait's scale does."""
        return cls.stored(f"{LABEL}.{scale_mark(trait)}")

    @classmethod
    def of_correction(cls, rubric: Rubric, trait: Trait) -> "Fingerprint":
        """Return the fingerprint of a score that is set by hand. It names the wording, but outlasts an edit of it."""
        return cls.stored(f"{CORRECTED}.{scale_mark(trait)}.{digest(wording(rubric, trait))}")

    @cached_property
    def kind(self) -> str:
        """The kind of judge, or `imported` or `corrected`."""
        return self.partition(".")[0]

    @cached_property
    def scale_mark(self) -> str:
        """The `scale_mark` of the trait as it was when the score was given."""
        return self.partition(".")[2].partition(".")[0]

    @property
    def view_mark(self) -> str:
        """A hash of the trait's `sees` and `unit` as they were. It is empty for a trait that saw the message alone."""
        return self.original().rpartition(".")[2].rpartition("-")[0]

    @property
    def is_imported(self) -> bool:
        return self.kind == IMPORTED

    @property
    def is_correction(self) -> bool:
        return self.kind == CORRECTED

    def is_on_scale_of(self, trait: Trait) -> bool:
        """Say whether the score was given on the scale and polarity that the trait has now."""
        return self.scale_mark == scale_mark(trait)

    def is_standing_correction(self, mark: str) -> bool:
        """Say whether this is a correction of the message as it is now, on the scale that has this mark."""
        return self.is_correction and not self.is_outdated and self.scale_mark == mark

    @property
    def is_screen(self) -> bool:
        """Whether the offline screen gave the score, here or in the store that it was imported from."""
        return self.kind == OFFLINE or self.original().endswith(_SCREEN)

    @property
    def is_outdated(self) -> bool:
        """Whether the message has changed since the score was given."""
        return self.endswith(_OUTDATED)

    def outdated(self) -> "Fingerprint":
        """Return what this becomes when its message changes."""
        return self.stored(self.original() + _OUTDATED)

    def original(self) -> "Fingerprint":
        """Return what this was before its message changed."""
        return self.stored(self.removesuffix(_OUTDATED))

    def state(self, today: "Fingerprint | None") -> ScoreState:
        """Say how a score with this fingerprint stands, given the fingerprint that it would get today."""
        if self == MISSING:
            return "missing"
        if self == today or (today and self.is_standing_correction(today.scale_mark)):
            return "current"
        return "imported" if self.is_imported and not self.is_outdated else "stale"


MISSING = Fingerprint.stored(None)
"""Stands for the fingerprint of a score that is not there."""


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
    temperature: float | None = None

    def as_stored(self) -> dict[str, object]:
        """Return the fields as stores keep and hash them. The temperature is there only if it is set."""
        return {name: value for name, value in asdict(self).items() if name != "temperature" or value is not None}

    def __str__(self) -> str:
        if self.kind == OFFLINE:
            return "the offline screen"
        if self.kind == CODE:
            return "code checks"
        return f"{self.kind} ({self.model})" if self.model else self.kind

    def covers(self, trait: Trait) -> bool:
        """Say whether this judge can score the trait. The screen needs a plain one, with cues or a signal."""
        if self.kind == CODE:
            return bool(trait.check)
        if self.kind != OFFLINE or trait.check:
            return True
        return trait.is_plain and (bool(trait.signal) or any(indicator.cues for indicator in trait.indicators))


CODE_CHECKS = JudgeIdentity(kind=CODE)
"""Who scores the traits that have a check. It also stands for the judge of a run that has none."""


def wording(rubric: Rubric, trait: Trait) -> dict[str, str]:
    """Return all that a judge is told about a trait, part by part. A part that is at its default is left out."""
    seeing = {"sees": ", ".join(trait.sees), "unit": "" if trait.unit == "message" else trait.unit}
    if check := trait.check:
        parts = {"check": f"{check.kind} {check.argument}".strip(), "check's file": check.source, **seeing}
        return {part: text for part, text in parts.items() if text}
    parts = {
        **seeing,
        "type": "" if trait.scale.type == "scale" else trait.scale.type,
        "applies if": trait.applies_if or "",
        "intent": "" if rubric.intent else "skipped",
        **{f"choice {name}": description or name for name, description in trait.choices},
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
    """Return what the offline screen goes by, beyond the wording."""
    parts = {f"cues of {each.id}": ", ".join(sorted(each.cues)) for each in trait.indicators if each.cues}
    if trait.signal:
        parts["signal"] = f"{trait.signal.name} from {_exact(trait.signal.low)} to {_exact(trait.signal.high)}"
    return parts


def fingerprints(rubric: Rubric, judge: JudgeIdentity) -> dict[str, Fingerprint]:
    """Return the fingerprint that this judge would give each trait's score today."""
    return {
        name: _fingerprint(rubric, trait, CODE_CHECKS if trait.check else judge)
        for name, trait in rubric.traits.items()
    }


def _fingerprint(rubric: Rubric, trait: Trait, judge: JudgeIdentity) -> Fingerprint:
    who = {field: value for field, value in asdict(judge).items() if value is not None}
    view = f"{digest([trait.sees, trait.unit], 4)}-" if trait.sees or trait.unit != "message" else ""
    words = digest([trait.name, wording(rubric, trait), screening(trait) if judge.kind == OFFLINE else {}, who])
    return Fingerprint.stored(f"{judge.kind}.{scale_mark(trait)}.{view}{words}")


def prompt_hash(of_all_traits: Mapping[str, Fingerprint]) -> str:
    """Return a hash of the whole prompt. All traits share it, so an edit to one can spill over to the others."""
    return digest({name: each for name, each in of_all_traits.items() if each.kind != CODE})


def scale_mark(trait: Trait) -> str:
    """Return a short hash of the trait's type, ends and polarity. Only scores with one mark are summed up together."""
    if trait.scale.type != "scale":
        return digest([trait.scale.type, trait.scale.choices], 6)
    return digest([_exact(trait.scale.min), _exact(trait.scale.max), trait.polarity], 6)


def _exact(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")
