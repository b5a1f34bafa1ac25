"""All that a watch has learned: a baseline for each trait and segment, and how its traffic flows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple, Self

from pydantic import TypeAdapter

from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import ScaleType, Value
from traitgraph.stats.detector import FEWEST, FULL, ChangeDetector

GAPS = ""
"""Stands in a trait's place for the share of conversations with an empty or crashed reply."""
_RECENT = 20
"""Fewer conversations than this often look worse by chance, and are not worth showing."""
_MOST_SEGMENTS = 20
OTHER_SEGMENTS, _NONE = "(other)", "(none)"
_HOUR, _WEEK = 3600, 7 * 24 * 3600


class Figure(NamedTuple):
    """What one detector watches: a trait's failures, or one choice becoming commoner or rarer."""

    choice: str | None = None
    rises: bool = True

    @property
    def key(self) -> str:
        return f"{self.choice or ''}{'+' if self.rises else '-'}"

    def of(self, score: Value, trait: Trait) -> float:
        """Return a score as a number from 0 to 1, where higher is towards an alarm."""
        if isinstance(score, str):
            return float((score == self.choice) == self.rises)
        return 1 - trait.goodness(score)

    def as_reported(self, value: float, trait: Trait | None) -> float:
        """Return a detector's mean as a pass rate, a mean on the trait's scale, or a share."""
        if trait is None or self.choice:
            return round(value if self.rises else 1 - value, 10)
        return round(trait.scale.min + trait.scale.width * (1 - value if trait.polarity == "positive" else value), 10)


def figures_of(trait: Trait | None) -> list[Figure]:
    """Return what is watched of a trait, or of the gaps."""
    choices = trait.scale.choices if trait else ()
    return [Figure(choice, rises) for choice in choices for rises in (True, False)] or [Figure()]


@dataclass
class TraitWatch:
    """One trait in one segment, under one wording and judge."""

    fingerprint: str
    detectors: dict[str, ChangeDetector] = field(default_factory=dict)
    """By the key of their figure, like the next two."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    alarms: dict[str, str] = field(default_factory=dict)
    """The id of the latest."""
    anchors: dict[str, Value] = field(default_factory=dict)
    """Some of the baseline's messages with the scores that they had then, to be judged again after an alarm."""


@dataclass
class Traffic:
    """When conversations have come, so that a silence can be told from a night. Times are in seconds."""

    conversations: int = 0
    first: float = 0.0
    last: float = 0.0
    longest_lulls: dict[int, float] = field(default_factory=dict)
    """By week, for the latest five."""
    arrived: float = 0.0
    """When a pass last found something new."""

    def add(self, at: float) -> None:
        """Take one more conversation into account."""
        if self.conversations and at > self.last:
            week = int(at // _WEEK)
            lulls = self.longest_lulls | {week: max(self.longest_lulls.get(week, 0.0), at - self.last)}
            self.longest_lulls = {each: lull for each, lull in lulls.items() if each > week - 5}
        self.first = min(self.first, at) if self.conversations else at
        self.conversations, self.last = self.conversations + 1, max(self.last, at)

    def has_stopped(self, now: float) -> bool:
        """Say whether nothing has come for twice the longest lull. Until a night has been seen, one is allowed for."""
        least = 2 * _HOUR if self.last - self.first >= 24 * _HOUR else 24 * _HOUR
        allowed = max([least, *(2 * lull for lull in self.longest_lulls.values())])
        return self.conversations >= FEWEST and now - self.arrived > allowed


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """What a watch takes to be normal for one figure."""

    source: str
    trait: str
    choice: str | None
    type: ScaleType
    segment: str | None
    value: float
    """A pass rate, a mean, or a choice's share."""
    conversations: int
    since: datetime
    state: str
    """`learning` while it is too small to test against, then `growing`, then `full`; or `alarm`."""
    recent: float | None
    recent_conversations: int
    """These two are of the latest conversations, if they look worse and have raised no alarm yet."""


@dataclass
class WatchState:
    """One watch's state, which the store keeps as JSON."""

    by: str | None = None
    segments: dict[str, dict[str, TraitWatch]] = field(default_factory=dict)
    """By segment, which is empty without `by`, and by trait."""
    traffic: Traffic = field(default_factory=Traffic)
    outages: dict[str, str] = field(default_factory=dict)
    """The ids of the standing alarms about the `traffic` and the `judge`."""
    judged: int = 0

    @classmethod
    def from_json(cls, text: str | None) -> Self:
        return TypeAdapter(cls).validate_json(text or "{}")

    def as_json(self) -> str:
        return TypeAdapter(WatchState).dump_json(self).decode()

    def keep_to(self, fingerprints: Mapping[str, str], by: str | None) -> None:
        """Forget the baselines of other segments, and of traits that have changed, so that those start again."""
        self.segments, self.by = self.segments if by == self.by else {}, by
        for traits in self.segments.values():
            for name in [name for name, each in traits.items() if each.fingerprint != fingerprints.get(name, GAPS)]:
                del traits[name]

    def segment_of(self, value: str | None) -> str:
        """Return the segment that a conversation counts in. Past a limit, new values share one."""
        name = "" if self.by is None else (value or _NONE)[:100]
        return name if name in self.segments or len(self.segments) < _MOST_SEGMENTS else OTHER_SEGMENTS

    def baselines(self, source: str, traits: Mapping[str, Trait]) -> Iterator[Baseline]:
        """Yield the baselines of these traits."""
        for segment, own in sorted(self.segments.items()):
            for name, trait in traits.items():
                for figure in (each for each in figures_of(trait) if each.rises and name in own):
                    if detector := own[name].detectors.get(figure.key):
                        falling = own[name].detectors.get(figure._replace(rises=False).key, detector)
                        size = "learning" if detector.size < FEWEST else "growing" if detector.size < FULL else "full"
                        recent = detector.recent_size and detector.recent_total / detector.recent_size
                        yield Baseline(
                            source=source,
                            trait=name,
                            choice=figure.choice,
                            type=trait.scale.type,
                            segment=segment or None,
                            value=figure.as_reported(detector.total / detector.size, trait),
                            conversations=detector.size,
                            since=datetime.fromtimestamp(detector.first_at, UTC),
                            state=size if detector.calm is None and falling.calm is None else "alarm",
                            recent=figure.as_reported(recent, trait) if detector.recent_size >= _RECENT else None,
                            recent_conversations=detector.recent_size * (detector.recent_size >= _RECENT),
                        )
