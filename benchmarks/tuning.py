"""Seeded simulations of `tune`, each beside its target. Exits with 1 if one is missed.

python -m benchmarks.tuning

They drive the real split, search and verdict. The judge and the proposer are simulated, and there is no database.

Each tuning has six rounds. The judge errs independently under each wording, and half the labels pass. Any better
wording is offered once, in a random round, and only its recommendation counts.
"""

import random
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.judges.protocol import Score
from traitgraph.rubric.scales import PASS_FAIL, Scale
from traitgraph.tuning.examples import Example
from traitgraph.tuning.search import JudgedExample, Search, TuningRound
from traitgraph.tuning.split import split
from traitgraph.tuning.verdict import try_on_held_out
from traitgraph.tuning.wording import Wording

RUNS = 1000
ROUNDS = 6
ONE_TO_FIVE = Scale(min=1, max=5, step=1)
PRESENT, BETTER = Wording("the wording as it is"), Wording("the better wording")


@dataclass(frozen=True, kw_only=True)
class World:
    """What is true in one kind of run."""

    labels: int = 150
    scale: Scale = PASS_FAIL
    conversation_size: int = 1
    """The messages of one conversation are all judged rightly or all wrongly, which is the hardest case."""
    accuracy: float = 0.7
    better_accuracy: float | None = None
    """Of the one better wording, if there is one."""


class SimulatedBench:
    """A judge that errs at random, anew under each wording, and a proposer that may hit on the better one."""

    def __init__(self, world: World, seed: int) -> None:
        self._world, self._seed = world, seed
        self._lucky_round = random.Random(f"{seed} round").randrange(ROUNDS) if world.better_accuracy else None
        self._answers: dict[tuple[Wording, str], Score] = {}

    def judge(self, wording: Wording, examples: Sequence[Example]) -> Mapping[str, Score]:
        for each in examples:
            if (wording, each.id) not in self._answers:
                self._answers[wording, each.id] = Score(self._answer(wording, each))
        return {each.id: self._answers[wording, each.id] for each in examples}

    def propose(self, parent: Wording, judged: Sequence[JudgedExample], earlier: Sequence[TuningRound]) -> Wording:
        return BETTER if len(earlier) == self._lucky_round else Wording(f"wording {len(earlier)}")

    def _answer(self, wording: Wording, example: Example) -> float:
        world, chance = self._world, random.Random(f"{self._seed} {wording.description} {example.conversation}")
        if chance.random() < (world.better_accuracy if wording == BETTER else world.accuracy):
            return example.label
        return chance.choice([each for each in points_of(world.scale) if each != example.label])


def points_of(scale: Scale) -> list[float]:
    return [float(each) for each in range(int(scale.min), int(scale.max) + 1)]


def one_run(world: World, seed: int) -> str:
    """Return the verdict of one tuning, or `another wording` if it recommends one that is no better."""
    chance = random.Random(f"{seed} labels")
    parts = split(
        Example(
            id=f"{seed}-{number}",
            material=str(number),
            conversation=f"{seed}-{number // world.conversation_size}",
            labels={"rater": chance.choice(points_of(world.scale))},
        )
        for number in range(world.labels)
    )
    bench = SimulatedBench(world, seed)
    candidate = Search(bench, PRESENT, parts.learning, world.scale).run(ROUNDS)
    if candidate is None:
        return "no candidate"
    conclusion = try_on_held_out(bench, PRESENT, candidate, parts, world.scale).conclusion
    return "another wording" if conclusion == "recommended" and candidate != BETTER else conclusion


def simulate(world: World, runs: int = RUNS) -> Counter[str]:
    return Counter(one_run(world, seed) for seed in range(runs))


def main() -> int:
    worlds = [
        ("all wordings equal, 150 labels", World(), 0.065),
        ("all equal, 60 labels", World(labels=60), None),
        ("all equal, conversations of 5", World(conversation_size=5), None),
        ("all equal, a scale of 1 to 5", World(scale=ONE_TO_FIVE), None),
        ("one lifts 70% to 90%, 150 labels", World(better_accuracy=0.9), 0.8),
        ("one lifts 70% to 90%, 60 labels", World(better_accuracy=0.9, labels=60), None),
        ("one lifts 70% to 80%, 150 labels", World(better_accuracy=0.8), None),
    ]
    missed = False
    for name, world, target in worlds:
        verdicts = simulate(world)
        share = verdicts["recommended" if world.better_accuracy else "another wording"] / RUNS
        met = target is None or (share >= target if world.better_accuracy else share <= target)
        against = "" if target is None else f" (target {target:.1%}: {'met' if met else 'MISSED'})"
        found = 1 - verdicts["no candidate"] / RUNS
        print(f"{name}: a candidate in {found:.1%} of {RUNS:,} runs, recommended in {share:.1%}{against}", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
