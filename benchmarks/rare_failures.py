"""Seeded simulations of `audit --repeat` and `calibrate` when failures are rare, each beside its target.

python -m benchmarks.rare_failures
"""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np

from traitgraph.agreement.results import Labelled
from traitgraph.agreement.statistics import measure
from traitgraph.audit.consistency import self_agreement
from traitgraph.audit.sample import AuditSample, SecondOpinion
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.loading import parse_rubric
from traitgraph.rubric.scales import PASS_FAIL

DRAWS = 400
RUBRIC = parse_rubric({"shop.yaml": "name: shop\ntraits:\n  ok: {type: pass_fail, description: Is it right?}\n"}, "")
JUDGE = JudgeIdentity(kind="claude", model="standard")


def verdicts(random: np.random.Generator, n: int, failing: float) -> list[float]:
    return (random.random(n) >= failing).astype(float).tolist()


def audits(n: int, failing: float, *, steady: bool, draws: int = DRAWS) -> dict[str, float]:
    """Return how often the audit ends in each state. A judge that is not `steady` fails messages at random."""
    random, states = np.random.default_rng(0), Counter[str]()
    for _ in range(draws):
        first = verdicts(random, n, failing)
        repeats = [
            SecondOpinion(id="", stored={"ok": one}, again={"ok": other})
            for one, other in zip(first, first if steady else verdicts(random, n, failing), strict=True)
        ]
        states[self_agreement(AuditSample(rubric=RUBRIC, judge=JUDGE, messages=[], repeats=repeats)).state] += 1
    return {state: states[state] / draws for state in ("clear", "found", "unknown")}


def kappas(n: int, failing: float, caught: float, draws: int = DRAWS) -> list[float | None]:
    """Return the kappas of a judge that catches this share of the failures, and wrongly fails 0.5% of the rest."""
    random, found = np.random.default_rng(0), []
    for _ in range(draws):
        labels = verdicts(random, n, failing)
        scores = [float(random.random() >= (0.005 if label else caught)) for label in labels]
        messages = [
            Labelled(id="", labels={"": label}, score=score) for label, score in zip(labels, scores, strict=True)
        ]
        found.append(measure(messages, (), PASS_FAIL).kappa)
    return found


def extreme(found: list[float | None]) -> float:
    """Return the share of runs that print a kappa of 1.00, or of about 0."""
    return float(np.mean([each is not None and not 0.005 < each < 0.995 for each in found]))


def clustered_coverage(draws: int = DRAWS) -> float:
    """Return how often the mean error's interval holds the truth, on 30 cases of 8 messages that share their error."""
    random, held = np.random.default_rng(0), 0
    for _ in range(draws):
        messages = [
            Labelled(id="", labels={"": 0.0}, score=error, cluster=str(case))
            for case, error in enumerate(random.random(30).tolist())
            for _ in range(8)
        ]
        low, high = measure(messages, ()).intervals["mean_error"]
        held += low <= 0.5 <= high
    return held / draws


def results() -> Iterator[tuple[str, str, bool]]:
    """Yield each measure's name, its figure beside its target, and whether that is met."""
    for n in (50, 100, 500):
        cleared = audits(n, 0.03, steady=False)["clear"]
        yield f"fails 3% at random, {n} repeats: cleared", f"{cleared:.1%} (at most 1%)", cleared <= 0.01
    for n, failing in ((50, 0.2), (500, 0.03)):
        found = audits(n, failing, steady=False)["found"]
        yield f"fails {failing:.0%} at random, {n} repeats: found", f"{found:.1%} (at least 90%)", found >= 0.9
    cleared = audits(100, 0.2, steady=True)["clear"]
    yield "fails the same 20% again, 100 repeats: cleared", f"{cleared:.1%} (at least 95%)", cleared >= 0.95
    for n in (30, 50, 100):
        share = extreme(kappas(n, 0.02, caught=0.7))
        yield f"2% failures, {n} labels: kappa is 1.00 or 0", f"{share:.1%} (at most 1%)", share <= 0.01
    shown = np.mean([each is not None and each < 0.2 for each in kappas(100, 0.2, caught=0)])
    yield "misses all of 20% failures, 100 labels: a low kappa", f"{shown:.1%} (at least 95%)", bool(shown >= 0.95)
    held = clustered_coverage()
    yield "calibrate, 30 cases of 8 messages: held", f"{held:.1%} (at least 92%)", held >= 0.92


def main() -> int:
    missed = False
    for name, figure, met in results():
        print(f"{'met   ' if met else 'MISSED'} {name}: {figure}", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
