"""Seeded simulations of what real logs have: cases that repeat, unscored failures, skips, edits and rare faults."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.lab import fresh_store
from traitgraph import Project
from traitgraph.message import Message
from traitgraph.readers import ReadOptions, read
from traitgraph.rubric.scales import PASS_FAIL, Scale
from traitgraph.stats.estimation import UNSCORED, LabelledScore, corrected_mean, corrected_rate, with_skipped
from traitgraph.stats.grouped import Grouped, shrunk_means
from traitgraph.stats.paired import ClusteredPairs, differing, tests_beside
from traitgraph.stats.shifts import PairedScores, compare

DRAWS = 2000
ONE_TO_FIVE = Scale(min=1, max=5, step=1)


def rates(groups, cases, scores):
    """Return the report's figures for pass/fail scores, which a test holds equal to those of the queries."""
    sums = Grouped(1)
    sums.add(groups, cases, np.array(scores, float)[:, None])
    return sums.means(0, lambda group: group, step=1, ends=(0, 1))[1]


def mean_of_cases(by_case, draws: int = DRAWS) -> float:
    """Return how often the interval of a mean holds that of all the cases, when as many are drawn from them anew."""
    random, truth, held = np.random.default_rng(0), np.concatenate(by_case).mean(), 0
    for _ in range(draws):
        drawn = [by_case[at] for at in random.integers(len(by_case), size=len(by_case))]
        cases = np.repeat(np.arange(len(drawn)), list(map(len, drawn))).tolist()
        found = rates([0] * len(cases), cases, np.concatenate(drawn))
        held += abs(found.mean[0] - truth) <= found.margin[0]
    return held / draws


def airline_rewards(folder: Path):
    """Return, for each task, the reward of its runs, once for each of their replies."""
    by_case = {}
    for each in read([folder.parent / "agent-runs" / "airline.json"], ReadOptions(keep_secrets=True)):
        if isinstance(each, Message):
            by_case.setdefault(each.meta["task_id"], []).append(float(each.meta["reward"]))
    return list(by_case.values())


def related_scores(random, conversations: int, length: int, *, graded: bool):
    """Return scores of which 60% of the variance belongs to the conversation."""
    quality = random.normal(size=(conversations, 1)) * 0.6**0.5 + random.normal(size=(conversations, length)) * 0.4**0.5
    return np.clip(np.round(3 + quality), 1, 5) if graded else (quality > -0.5).astype(float)


def false_shifts(*, graded: bool, draws: int = DRAWS) -> float:
    """Return how often `try` and `diff` find a shift where there is none, on 10 conversations of 5 messages."""
    random, found = np.random.default_rng(0), 0
    for _ in range(draws):
        pairs = PairedScores(ONE_TO_FIVE if graded else PASS_FAIL)
        before, after = (related_scores(random, 10, 5, graded=graded) for _ in range(2))
        for place, score in np.ndenumerate(before):
            pairs.add(float(score), float(after[place]), cluster=str(place[0]))
        found += compare({"trait": pairs})["trait"].moved
    return found / draws


def false_drifts(project: Project, agents: int, conversations: int, length: int, draws: int) -> float:
    """Return how often `query drift` says that any of some agents has changed, where none has."""
    Path("drift.yaml").write_text("name: drift\ntraits:\n  fine: {type: pass_fail, description: Is it fine?}\n")
    rows = [
        {"id": number, "agent": f"agent {number // (conversations * length)}", "case": number // length}
        | {"content": f"Reply {number}.", "created_at": f"2026-01-01T00:00:00.{number:06}Z", "trait_fine": 1}
        for number in range(agents * conversations * length)
    ]
    rewrite = "MATCH (e:Evaluation) SET e.trait_fine = $scores[toInteger(e.source_id)]"
    random, found = np.random.default_rng(0), 0
    with Project(rubric="drift.yaml", judge="none") as scored:
        project.delete(project.ids()) if project.status().messages else None
        scored.ingest(rows)
        for _ in range(draws):
            scores = related_scores(random, agents * conversations, length, graded=False)
            scored.query(rewrite, {"scores": scores.ravel().tolist()}, write=True)
            found += any(row["verdict"] != "unclear" for row in scored.query("drift", {"trait": "fine", "top": agents}))
    return found / draws


def power(rate: float, *, traits: int, pairs: int = 100, alike: float = 0.0, draws: int = DRAWS) -> float:
    """Return how often a loss of the size that `compare` names is found. `alike` of B's scores are copies of A's."""
    random, clusters = np.random.default_rng(0), np.arange(pairs)

    def tests(loss: float) -> dict[int, ClusteredPairs]:
        found = {trait: ClusteredPairs() for trait in range(traits)}
        for trait, test in found.items():
            a, b = random.random((2, pairs)) < rate
            b = np.where(random.random(pairs) < alike, a, b)
            test.add(a, b & (random.random(pairs) >= (loss / rate if trait == 0 else 0)), clusters)
        return found

    named = (
        each[0].detectable(tests_beside(each, 0), 1, each[0].means[1]) for each in (tests(0) for _ in range(draws))
    )
    return float(np.mean([0 in differing(tests(loss)) for loss in named]))


def odd_one_out(size: int, draws: int = DRAWS) -> float:
    """Return how often the ranking's interval holds the rate of a 60% agent among nine at 99%."""
    random, agents, held = np.random.default_rng(0), np.repeat(np.arange(10), size), 0
    for _ in range(draws):
        scores = random.random(len(agents)) < np.where(agents == 0, 0.6, 0.99)
        _, lows, highs = shrunk_means(rates(agents.tolist(), [None] * len(agents), scores), 1)
        held += lows[0] <= 0.6 <= highs[0]
    return held / draws


def labelled_rate(judge, people, fault: str, draws: int = DRAWS) -> tuple[float, float]:
    """Return how often `estimate` holds people's rate with 100 labels, and its mean width. A failure is a 0."""
    random, held, width = np.random.default_rng(0), 0, 0.0
    answers, weights = np.array(judge, object), np.ones(len(judge))
    if fault == "unscored":
        answers[(people == 0) & (random.random(len(people)) < 0.4)] = UNSCORED
    elif fault == "edit":
        answers[:] = UNSCORED
    # The hard ones: all that the judge gets wrong, and other failures until they are 12%.
    hard = np.argsort(-2.0 * (judge != people) + people, kind="stable")[: int(0.12 * len(people)) * (fault == "skips")]
    # A store that grew by half: the newer messages are mostly the failures, and only a second sample could draw them.
    newer = random.random(len(people)) < np.where(people == 0, 0.7, 0.22) * (fault == "growth")
    verdicts, is_hard = Counter(answers.tolist()), np.isin(np.arange(len(people)), hard)
    for _ in range(draws):
        drawn = set(random.choice(len(people), 50 if newer.any() else 100, replace=False).tolist())
        if newer.any():
            drawn |= set(random.choice(np.flatnonzero(~newer), 50, replace=False).tolist())
            weights = 1 / (50 / len(people) + ~newer * 50 / (~newer).sum())
        sample, skipped = [], []
        for at in drawn:
            each = LabelledScore(score=answers[at], label=people[at], cluster=at, weight=weights[at])
            (skipped if is_hard[at] else sample).append(each)
        found = with_skipped(partial(corrected_rate, verdicts), sample, skipped, (0.0, 1.0))
        held += found.interval[0] <= people.mean() <= found.interval[1]
        width += found.width
    return held / draws, width / draws


def severe_failures(size: int, noise: float, draws: int = DRAWS) -> float:
    """Return how often `estimate` holds people's mean, where the judge marks highly the 2% that they give a 1."""
    random, held = np.random.default_rng(0), 0
    judge = random.choice([4.0, 5.0], 10_000)
    people = np.clip(np.round(judge + noise * random.normal(size=len(judge))), 1, 5)
    people[: len(people) // 50] = 1
    for _ in range(draws):
        drawn = random.choice(len(people), size, replace=False)
        sample = [LabelledScore(score=judge[at], label=people[at], cluster=at) for at in drawn]
        low, high = corrected_mean(judge.mean(), sample, ONE_TO_FIVE).interval
        held += low <= people.mean() <= high
    return held / draws


def results(folder: Path, judge, people) -> Iterator[tuple[str, str, bool]]:
    """Yield each measure as `benchmarks.intervals` does. `judge` and `people` say which replies comply."""

    def holds(name: str, held: float) -> tuple[str, str, bool]:
        return f"{name}: held", f"{held:.1%} (at least 92%)", held >= 0.92

    def alarms(name: str, rate: float) -> tuple[str, str, bool]:
        return name, f"{rate:.1%} (at most 6.5%)", rate <= 0.065

    yield holds("the mean of the airline runs", mean_of_cases(airline_rewards(folder)))
    for size in (5, 20, 100):
        yield holds(f"a 60% agent among nine at 99%, {size} messages each", odd_one_out(size))
    for graded in (False, True):
        yield alarms(f"a shift where there is none, {'graded' if graded else 'pass/fail'}", false_shifts(graded=graded))
    for rate, traits, alike in ((0.95, 1, 0), (0.95, 6, 0), (0.95, 1, 0.7), (0.95, 6, 0.7), (0.7, 1, 0), (0.7, 6, 0)):
        found = power(rate, traits=traits, alike=alike)
        name = f"four times in five, at {rate:.0%}, {traits} traits, {alike:.0%} alike"
        yield name, f"{found:.1%} (75% to 85%)", 0.75 <= found <= 0.85
    for fault in ("unscored", "growth", "skips", "edit"):
        held, width = labelled_rate(judge, people, fault)
        yield holds(f"refusals with {fault}, 100 labels", held)
        if fault in ("skips", "edit"):
            yield f"refusals with {fault}, 100 labels: width", f"{width:.2f} (at most 0.35)", width <= 0.35
    for size in (30, 100, 200):
        for noise in (0.0, 0.5):
            yield holds(f"2% severe failures, {size} labels, noise {noise}", severe_failures(size, noise))
    with fresh_store() as project:
        for agents, conversations, length in ((1, 20, 5), (20, 8, 5), (20, 40, 1)):
            name = f"a drift in any of {agents} agents, {conversations} cases of {length}"
            yield alarms(name, false_drifts(project, agents, conversations, length, draws=300))
