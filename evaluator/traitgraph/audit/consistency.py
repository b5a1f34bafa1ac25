"""Checks on second opinions: does the judge agree with itself, and with its deep tier?

Where scores vary too little for a kappa, a mean change of a tenth of the scale counts instead. A missed fault is a
negative trait at or below `routing.goodness`, else `flag_at`. Some of those are noise, so they are best read beside the
repeats.
"""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from traitgraph.audit.finding import FEWEST, AuditFinding, Share, some, varies
from traitgraph.audit.sample import AuditSample
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.stats.agreement import FEWEST_RARE, estimate, kappa, more_needed, plain_kappa, rarer_answers
from traitgraph.stats.shifts import difference

_UNRELIABLE = 0.7
_NOISY = 0.1
_MISSING_MUCH = 0.05
_EXAMPLES = 5
_NOT_OURS = "The judge behind imported scores cannot be asked again."


@dataclass(frozen=True, kw_only=True)
class _Repeatability:
    n: int
    mean_change: float
    share_of_scale: float
    kappa: float | None
    """`None` where the scores vary too little for it to mean anything."""
    rarer: int | None
    """For pass/fail and choices, the messages that lack the commonest answer, in the judging that has more of them."""

    @property
    def poor(self) -> bool:
        return round(self.share_of_scale, 10) >= _NOISY if self.kappa is None else self.kappa < _UNRELIABLE

    def __str__(self) -> str:
        return f"moves by {self.mean_change:.2f}" + ("" if self.kappa is None else f", kappa {self.kappa:z.2f}")


def self_agreement(sample: AuditSample) -> AuditFinding | None:
    """Check whether the judge gives the same scores when it is asked again."""
    if sample.judge.kind == OFFLINE or not sample.rubric.judged_traits:
        return None
    measured = {name: each for name, trait in sample.rubric.traits.items() if (each := _repeatability(sample, trait))}
    advice = "`traitgraph audit --repeat 50` pays to judge 50 messages again."
    if sample.imported:
        return AuditFinding(check="repeat", state="unknown", summary=_NOT_OURS)
    if not measured:
        return AuditFinding(check="repeat", state="unknown", summary="Self-agreement is not measured.", advice=advice)
    figures = {name: vars(each) for name, each in measured.items()}
    moved = fmean(each.share_of_scale for each in measured.values())
    summary = f"Judged again, a score moved by {moved:.1%} of its scale on average (n = {len(sample.repeats):,})."
    tested = {name: each for name, each in measured.items() if each.n >= FEWEST}
    if not tested:
        summary += f" It takes {FEWEST} messages to tell."
        return AuditFinding(check="repeat", state="unknown", summary=summary, advice=advice, figures=figures)
    poor = [name for name, each in tested.items() if each.poor]
    rare = {name: each.rarer for name, each in tested.items() if each.rarer is not None and each.rarer < FEWEST_RARE}
    if rare and not poor:
        described = [f"{name} ({rarer} of {tested[name].n:,})" for name, rarer in rare.items()]
        fewest = min(rare, key=lambda name: rare[name])
        return AuditFinding(
            check="repeat",
            state="unknown",
            summary=f"{summary} But failures, or the rarer answers, are too few to tell whether the judge would give "
            f"them again: {some(described, 6)}. {more_needed(rare[fewest], tested[fewest].n)}.",
            advice="Give --repeat more messages, or select some in which failures are less rare.",
            figures=figures,
        )
    if not poor:
        return AuditFinding(check="repeat", state="clear", summary=summary, figures=figures)
    return AuditFinding(
        check="repeat",
        state="found",
        traits=tuple(poor),
        summary=f"{summary} The judge disagrees with itself on {some([f'{n} ({tested[n]})' for n in poor], 6)}.",
        advice="Trust means of these traits over many messages, and not one message's score. Sharper anchors help.",
        figures=figures,
    )


def _repeatability(sample: AuditSample, trait: Trait) -> _Repeatability | None:
    both = [(each.stored[trait.name], each.again[trait.name]) for each in sample.repeats if trait.name in each.stored]
    both = [pair for pair in both if NOT_APPLICABLE not in pair]
    if not both:
        return None
    stored, again = ([trait.scale.as_number(pair[side]) for pair in both] for side in (0, 1))
    change = fmean(abs(difference(*pair) or 0.0) for pair in both)
    statistic = kappa if trait.scale.is_numeric else plain_kappa
    return _Repeatability(
        n=len(both),
        mean_change=change,
        share_of_scale=change / trait.scale.width,
        kappa=estimate(statistic, stored, again) if varies(stored) or varies(again) else None,
        rarer=None if trait.scale.type == "scale" else rarer_answers(stored, again),
    )


def router_misses(sample: AuditSample) -> AuditFinding | None:
    """Check how often the deep tier finds a fault in a message that was not sent to it."""
    rubric = sample.rubric
    faults = [trait for trait in rubric.traits.values() if trait.polarity == "negative"]
    if not faults or sample.judge.deep_model is None:
        return None
    advice = "`traitgraph audit --router 50` pays to send 50 unescalated messages to the deep tier."
    if sample.imported:
        return AuditFinding(check="router", state="unknown", summary=_NOT_OURS)
    if not sample.deepened:
        summary = "What the router misses is not measured."
        return AuditFinding(check="router", state="unknown", summary=summary, advice=advice)
    threshold = rubric.flag_at if rubric.routing.goodness is None else rubric.routing.goodness
    missed = {
        each.id: names
        for each in sample.deepened
        if (
            names := [
                trait.name
                for trait in faults
                if trait.name in each.stored
                and trait.is_as_bad_as(each.again[trait.name], threshold)
                and not trait.is_as_bad_as(each.stored[trait.name], threshold)
            ]
        )
    }
    share = Share(len(missed), len(sample.deepened))
    state, (low, high) = share.against(_MISSING_MUCH), share.interval
    traits = Counter(name for names in missed.values() for name in names)
    summary = (
        f"In {share.hits:,} of {share.n:,} unescalated messages the deep tier found a fault that the standard tier "
        f"had passed ({share.value:.0%}; 95% interval {low:.0%} to {high:.0%})."
    )
    if state == "found":
        summary += f" By trait: {some([f'{name} {times:,}' for name, times in traits.most_common()], 4)}."
        advice = (
            f"Read one with `traitgraph show {next(iter(missed))[:10]}`. If the deep tier is right, raise "
            "routing.goodness in the rubric, add cues, or score with --tier deep."
        )
    return AuditFinding(
        check="router",
        state=state,
        traits=tuple(traits) if state == "found" else (),
        summary=summary + (f" It takes {FEWEST} messages to tell." if state == "unknown" else ""),
        advice="" if state == "clear" else advice,
        figures={**share.figures, "examples": list(missed)[:_EXAMPLES]},
    )
