"""A gate for CI: do the stored scores meet the thresholds?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from traitgraph.quality.thresholds import Thresholds, read_thresholds
from traitgraph.rubric import fingerprint
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import MISSING, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.caveats import caveats
from traitgraph.selection import Selection, bounded
from traitgraph.stats.paired import Moments
from traitgraph.store.census import Census, take_census
from traitgraph.store.runs import list_runs
from traitgraph.workspace import Workspace

Kind: TypeAlias = Literal["min_mean", "max_mean", "max_flagged", "max_verdict", "stale", "missing"]


@dataclass(frozen=True, kw_only=True)
class Condition:
    kind: Kind
    name: str | None = None
    """The trait, dimension or verdict."""
    value: float | None
    """A mean, a share, or a number of messages. `None` when no message has the scores that it needs."""
    limit: float
    n: int
    """The messages that `value` rests on."""
    passed: bool
    traits: tuple[str, ...] = ()
    """Those that are flagged, stale or missing, commonest first."""


@dataclass(frozen=True, kw_only=True)
class Checked:
    passed: bool
    """Never on an empty selection."""
    rubric: str
    messages: int
    conditions: Sequence[Condition]
    caveats: Sequence[str]


class _Totals:
    """Derived by today's rubric, so that a new weight or threshold counts before any re-score."""

    def __init__(self, rubric: Rubric) -> None:
        self.means: dict[str, Moments] = defaultdict(Moments)
        self.flagged = Moments()
        self.flags: Counter[str] = Counter()
        self.verdicts: Counter[str] = Counter()
        self._rubric = rubric
        self._dimensions = frozenset(each.name for each in rubric.dimensions)
        self._marks = {name: fingerprint.scale_mark(trait) for name, trait in rubric.traits.items()}
        self._derivation = Derivation(rubric, traits=frozenset(rubric.traits), dimensions=self._dimensions)

    def add(self, evaluation: Mapping[str, Any]) -> None:
        derived: Mapping[str, Any] = self._derivation.values(evaluation)
        for name, mark in self._marks.items():
            score = evaluation.get(f"trait_{name}")
            if score is not None and fingerprint.mark_of(evaluation.get(f"fp_{name}", MISSING)) == mark:
                self.means[name].add(score)
        for name in self._dimensions - self._marks.keys():
            if (value := derived[f"dim_{name}"]) is not None:
                self.means[name].add(value)
        if (flags := derived[f"flags_{self._rubric.name}"]) is not None:
            self.flagged.add(bool(flags))
            self.flags.update(flags)
        if (verdict := derived[f"verdict_{self._rubric.name}"]) is not None:
            self.verdicts[verdict] += 1


def check(workspace: Workspace, selection: Selection, arguments: Mapping[str, Any]) -> Checked:
    _, catalog, sourced = workspace.open()
    rubric = sourced.rubric
    thresholds = read_thresholds(rubric, workspace.settings.check, arguments)
    store = workspace.required_store()
    judge = workspace.reference(catalog, list_runs(store), rubric.name)
    census, totals = take_census(store, rubric.traits, selection), _Totals(rubric)
    if thresholds != Thresholds(up_to_date=True):
        keys = [f"{prefix}_{name}" for name in rubric.traits for prefix in ("trait", "fp")]
        for row in store.stream("analysis/gate_scores", keys=keys, **bounded(store, selection)):
            totals.add({key: value for key, value in zip(keys, row["values"], strict=True) if value is not None})
    conditions, notes = list(_on_scores(thresholds, totals)), caveats(census, rubric, judge)
    if thresholds.up_to_date:
        conditions += _on_freshness(census, rubric, judge)
        if abstained := [name for name, trait in rubric.traits.items() if not judge.covers(trait)]:
            notes.append(f"The offline screen abstains on {', '.join(abstained)}, which does not count as missing.")
    elif any(each.passed and each.n < census.messages for each in conditions):
        notes.append("Messages that lack a score are left out. With --up-to-date they fail the check.")
    return Checked(
        passed=bool(census.messages) and all(each.passed for each in conditions),
        rubric=rubric.name,
        messages=census.messages,
        conditions=conditions,
        caveats=notes,
    )


def _on_scores(thresholds: Thresholds, totals: _Totals) -> Iterator[Condition]:
    for name, limit in thresholds.min_mean.items():
        yield _compared("min_mean", name, totals.means[name].mean, limit, totals.means[name].n)
    for name, limit in thresholds.max_mean.items():
        yield _compared("max_mean", name, totals.means[name].mean, limit, totals.means[name].n)
    if thresholds.max_flagged is not None:
        flags = tuple(name for name, _ in totals.flags.most_common())
        yield _compared("max_flagged", None, totals.flagged.mean, thresholds.max_flagged, totals.flagged.n, flags)
    judged = totals.verdicts.total()
    for name, limit in thresholds.max_verdict.items():
        yield _compared("max_verdict", name, totals.verdicts[name] / max(1, judged), limit, judged)


def _on_freshness(census: Census, rubric: Rubric, judge: JudgeIdentity) -> Iterator[Condition]:
    today = fingerprint.fingerprints(rubric, judge)
    kinds: tuple[Kind, ...] = ("stale", "missing")
    for kind in kinds:
        messages, traits = 0, Counter[str]()
        for group, size in census.groups.items():
            found = [
                name
                for name, stored in zip(census.traits, group, strict=True)
                if fingerprint.state(stored, today[name]) == kind and judge.covers(rubric.traits[name])
            ]
            messages += size * bool(found)
            traits.update(dict.fromkeys(found, size))
        yield _compared(kind, None, messages, 0, census.messages, tuple(name for name, _ in traits.most_common()))


def _compared(
    kind: Kind, name: str | None, value: float, limit: float, n: int, traits: tuple[str, ...] = ()
) -> Condition:
    # Binary fractions must not fail a mean that is exactly at its limit.
    value = round(value, 10)
    within = value >= limit if kind == "min_mean" else value <= limit
    return Condition(
        kind=kind, name=name, value=value if n else None, limit=limit, n=n, passed=n > 0 and within, traits=traits
    )
