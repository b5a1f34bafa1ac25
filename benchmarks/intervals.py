"""Seeded simulations of `estimate` and `compare`, each beside its target. Exits with 1 if one is missed.

python -m benchmarks.intervals FOLDER

FOLDER holds xstest-refusals.csv, hanna-coherence.csv and the empathy ratings, and ../agent-runs/airline.json, which
docs/evidence.md describes.

Widths are relative to Jeffreys' or Student's interval on the labels alone. A judge of pure noise is the real one's
scores, shuffled. For `compare`, the simulated agents share each prompt's difficulty, and 60% of an agent's own variance
belongs to the cluster.
"""

import csv
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks import mixed_rates, rare_failures, real_logs
from traitgraph.rubric.scales import Scale
from traitgraph.stats.estimation import LabelledScore, corrected_mean, corrected_rate
from traitgraph.stats.paired import ClusteredPairs, differing

DRAWS = 2000
ONE_TO_FIVE = Scale(min=1, max=5, step=1)


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def simulate_estimates(judge, people, size: int, *, graded: bool = False, draws: int = DRAWS) -> tuple[float, float]:
    """Return how often the interval holds people's figure, and its mean width as a share of the labels' alone.

    The labels alone give Jeffreys' interval for a rate, and Student's for a mean.
    """
    random, verdicts, held, width, alone = np.random.default_rng(0), Counter(judge.tolist()), 0, 0.0, 0.0
    for _ in range(draws):
        drawn = random.choice(len(people), size, replace=False)
        sample = [LabelledScore(score=judge[at], label=people[at], cluster=at) for at in drawn]
        found = corrected_mean(judge.mean(), sample, ONE_TO_FIVE) if graded else corrected_rate(verdicts, sample)
        held += found.interval[0] <= people.mean() <= found.interval[1]
        width += found.width
        if graded:
            alone += 2 * stats.t.ppf(0.975, size - 1) * people[drawn].std(ddof=1) / size**0.5
        else:
            ones = people[drawn].sum()
            alone += np.ptp(stats.beta.ppf([0.025, 0.975], ones + 0.5, size - ones + 0.5))
    return held / draws, width / alone


def simulate_designs(folder: Path, size: int) -> Iterator[tuple[str, float]]:
    """Yield how often the interval holds people's rate when agents are drawn apart, or whole prompts are."""
    rows = rows_of(folder / "xstest-refusals.csv")
    # The two agents that people and the judge disagree on most, made four times as busy as the others.
    uneven = [row for row in rows for _ in range(4 if row["agent"].startswith("llama") else 1)]
    for name, population, column in (
        ("agents of unequal size", uneven, "agent"),
        ("whole clusters", rows, "prompt_id"),
    ):
        groups: dict[str, list[dict[str, str]]] = {}
        for row in population:
            groups.setdefault(row[column], []).append(row)
        verdicts = Counter(float(row["judge_refusal"]) for row in population)
        true = np.mean([float(row["human_refusal"]) for row in population])
        random, members, held = np.random.default_rng(0), list(groups.values()), 0
        for _ in range(DRAWS):
            if column == "agent":
                share = size // len(members)
                picks = [(each[at], len(each)) for each in members for at in random.choice(len(each), share, False)]
            else:
                picks = [(row, 1) for at in random.choice(len(members), size // 5, False) for row in members[at]]
            sample = [
                LabelledScore(
                    score=float(row["judge_refusal"]),
                    label=float(row["human_refusal"]),
                    cluster=at if column == "agent" else row[column],
                    weight=weight,
                )
                for at, (row, weight) in enumerate(picks)
            ]
            low, high = corrected_rate(verdicts, sample).interval
            held += low <= true <= high
        yield name, held / DRAWS


def refusals(folder: Path, *agents: str):
    rows = [row for row in rows_of(folder / "xstest-refusals.csv") if not agents or row["agent"] in agents]
    return tuple(np.array([float(row[column]) for row in rows]) for column in ("judge_refusal", "human_refusal"))


def empathy(folder: Path):
    """Return a model's ratings and three experts' mean, with each conversation and dimension as one message."""
    model, *experts = (
        {row["conversation_id"]: row for row in rows_of(folder / f"empathy-ratings-{rater}.csv")}
        for rater in ("llm-claude", "expert1", "expert2", "expert3")
    )
    cells = [(id, name) for id, row in experts[0].items() for name in row if name != "conversation_id"]
    # Repeated, so that a sample is a small part of the whole, as it is in a store.
    judge = np.tile([float(model[id][name]) for id, name in cells], 10)
    return judge, np.tile([np.mean([float(each[id][name]) for each in experts]) for id, name in cells], 10)


def coherence(folder: Path):
    rows = rows_of(folder / "hanna-coherence.csv")
    return tuple(np.array([float(row[column]) for row in rows]) for column in ("judge", "human"))


def false_alarms(sizes, *, traits: int, shared: float, graded: bool = False, draws: int = DRAWS) -> float:
    """Return how often two equal agents are said to differ. `shared` of an agent's variance is its cluster's."""
    random, clusters, alarms = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes), 0
    for _ in range(draws):
        tests = {}
        for trait in range(traits):
            together = random.normal(size=(2, len(sizes)))[:, clusters] * shared**0.5
            quality = random.normal(size=len(clusters)) + together
            quality += random.normal(size=quality.shape) * (1 - shared) ** 0.5
            scores = np.clip(np.round(3 + quality), 1, 5) if graded else (quality > -1).astype(float)
            tests[trait] = ClusteredPairs()
            tests[trait].add(*scores, clusters)
        alarms += bool(differing(tests))
    return alarms / draws


def finds_eight_broken(other_traits: int) -> bool:
    """Say whether 8 broken pairs in 100 are found, beside traits on which two pairs got worse and two better."""
    tests = {trait: ClusteredPairs() for trait in range(1 + other_traits)}
    for pair in range(100):
        for trait, test in tests.items():
            a, b = (1, pair >= 8) if trait == 0 else (pair not in (0, 1), pair not in (2, 3))
            test.add([a], [b], [pair])
    return differing(tests) == {0}


def results(folder: Path) -> Iterator[tuple[str, str, bool]]:
    """Yield each measure's name, its figure beside its target, and whether that is met."""
    populations = {
        "refusals at 23.6%": (*refusals(folder), False),
        "refusals at 5.0%": (*refusals(folder, "gpt4", "mistralinstruct"), False),
        "graded scores": (*empathy(folder), True),
        "coherence of stories": (*coherence(folder), True),
    }
    for name, (judge, people, graded) in populations.items():
        noise = np.random.default_rng(1).permutation(judge)
        for size in (30, 100):
            held, width = simulate_estimates(judge, people, size, graded=graded)
            yield f"{name}, {size} labels: held", f"{held:.1%} (at least 92%)", held >= 0.92
            if size == 100 and name.endswith("23.6%"):
                yield f"{name}, {size} labels: width", f"{width:.2f} (at most 0.75)", width <= 0.75
            elif size == 100:
                yield f"{name}, {size} labels: width", f"{width:.2f} (no target)", True
            held, width = simulate_estimates(noise, people, size, graded=graded)
            yield f"{name}, {size} labels, noise: held", f"{held:.1%} (at least 92%)", held >= 0.92
            yield f"{name}, {size} labels, noise: width", f"{width:.2f} (at most 1.1)", width <= 1.1
    for size in (30, 100):
        for name, held in simulate_designs(folder, size):
            yield f"refusals, {name}, {size} labels: held", f"{held:.1%} (at least 92%)", held >= 0.92
    designs = {
        "100 independent pairs": [1] * 100,
        "20 clusters of 5": [5] * 20,
        "20 clusters of 1 to 30": [1, 2, 3, 5, 30] * 4,
    }
    for name, sizes in designs.items():
        for traits, graded in ((1, False), (1, True), (6, False)):
            rate = false_alarms(sizes, traits=traits, shared=0.6, graded=graded)
            kind = "graded" if graded else "pass/fail"
            yield f"equal agents, {name}, {traits} {kind}", f"{rate:.1%} (at most 6.5%)", rate <= 0.065
    yield from real_logs.results(folder, *(1 - each for each in refusals(folder)))
    yield from rare_failures.results()
    yield from mixed_rates.results()
    for others in (0, 11):
        found = finds_eight_broken(others)
        yield f"8 broken of 100, beside {others} other traits", "found" if found else "not found", found


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        sys.exit(__doc__)
    missed = False
    for name, figure, met in results(Path(arguments[0])):
        print(f"{'met   ' if met else 'MISSED'} {name}: {figure}", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
