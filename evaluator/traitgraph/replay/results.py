"""What a replay found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from traitgraph.comparing.differences import TraitDifference
from traitgraph.comparing.doubts import GateVerdict
from traitgraph.comparing.failure import Loss, account_of_failure
from traitgraph.judges.shown import ShownTurn
from traitgraph.rubric.scales import ScaleType, Value
from traitgraph.scoring.outcome import Outcome
from traitgraph.store.replays import PickedAs, Side


@dataclass(frozen=True, kw_only=True)
class ReplayedTurn:
    """What an agent answered in one try. With neither a text nor a call it is a gap, and has a `cause`."""

    content: str | None
    tool_calls: Sequence[str]
    cause: str | None
    scores: Mapping[str, Value]
    explanations: Mapping[str, str]
    failed: Sequence[str]
    """The traits on which it is flagged."""

    @property
    def text(self) -> str:
        """Its words and its calls."""
        return "\n".join(turn.text for turn in self.turns)

    @property
    def turns(self) -> list[ShownTurn]:
        """The same, each as a turn."""
        said = [ShownTurn("assistant", self.content)] if self.content else []
        return [*said, *(ShownTurn("tool_call", call) for call in self.tool_calls)]


@dataclass(frozen=True, kw_only=True)
class ReplayedPoint:
    """One point, with every try of both agents."""

    id: str
    """Of the reply, or of the last message of the conversation."""
    position: int
    picked_as: PickedAs
    prompt: str | None
    """What the user had said last."""
    target: Sequence[ReplayedTurn]
    control: Sequence[ReplayedTurn]
    fixed: Sequence[str]
    """The traits that the target passes in most tries, and the control, or else the stored reply, fails."""
    broke: Sequence[str]

    def example(self, trait: str) -> ReplayedTurn:
        """Return a try of the target's that shows how the point has changed on a trait."""
        scored = [each for each in self.target if trait in each.scores] or self.target
        return next((each for each in scored if (trait in each.failed) != (trait in self.fixed)), scored[0])


@dataclass(frozen=True, kw_only=True)
class PointFigures:
    """How one trait did on the failing points, on the passing ones, or on all that were selected."""

    points: int
    """Those at which the target has a score."""
    fixed: int
    broke: int
    passes: int
    """The points that the target passes in most tries."""
    pass_all: float | None
    """The share of the points that the target passes in every try, of those that have no gap."""
    control_pass_all: float | None
    difference: TraitDifference | None
    """Of the target, as B, from the control."""


@dataclass(frozen=True, kw_only=True)
class ReplayedTrait:
    """How one trait did on all the points."""

    type: ScaleType
    points: int
    fixed: int
    broke: int
    verdict: Literal["worse", "cannot_tell", "better", "changed", "unclear"] | None
    """The first of these that holds for any of its groups. `None` with no control."""
    groups: Mapping[PickedAs, PointFigures]


@dataclass(frozen=True, kw_only=True)
class ReplayResult:
    """A new version of an agent against the old one, at the same points."""

    name: str
    target: str
    control: str | None
    failing: str | None
    """The trait that the points were chosen by."""
    repeat: int
    """The most tries that a point has."""
    passed: bool
    result: GateVerdict
    """As that of `compare`. With no control it is `cannot_tell`."""
    traits: Mapping[str, ReplayedTrait]
    gaps: Mapping[Side, Mapping[str, int]]
    """By side and cause, the tries that have no answer."""
    points: Sequence[ReplayedPoint]
    agent_calls: int = 0
    """Those of this run. The other answers were stored before."""
    other_turns: int = 0
    """The answers under this name that this run did not ask for. `Project.show_replay` counts them too."""
    outcome: Outcome = field(default_factory=Outcome)

    @property
    def differences(self) -> dict[str, TraitDifference]:
        """Each trait's difference from the control on each group of points, under a name for both."""
        return {
            figure_name(trait, group): figures.difference
            for trait, each in self.traits.items()
            for group, figures in each.groups.items()
            if figures.difference
        }

    def assert_no_worse(self) -> None:
        """Raise an `AssertionError` that lists what got worse, or why that cannot be told, unless it has `passed`."""
        __tracebackhide__ = True
        if self.control is None:
            raise AssertionError(f"{self.name} was replayed with no control, so it cannot be said to be no worse.")
        losses = [
            Loss(
                figure_name(trait, point.picked_as),
                point.id,
                point.prompt or "",
                turn.text,
                turn.explanations.get(trait),
            )
            for point in self.points
            for trait in point.broke
            for turn in [point.example(trait)]
        ]
        gaps = [
            f"The {side}, {times} times: {cause!r}" for side in self.gaps for cause, times in self.gaps[side].items()
        ]
        if not self.passed:
            raise AssertionError(
                "\n".join([account_of_failure("the control", self.name, self.differences, losses), *gaps])
            )


def figure_name(trait: str, group: PickedAs) -> str:
    """Return the name of a trait's figure on a group of points."""
    return trait if group == "selected" else f"{trait} at the {group} points"
