"""Checks that split scores by what the judge took each message to be, to tell the rubric from the content.

Personas are compared by Welch's test with Holm's correction, and dimensions by a paired t test that is repeated for
each purpose. A gap for every purpose points to the rubric, and otherwise to the messages. Imported and offline scores
have no note on intent.
"""

from collections import defaultdict
from collections.abc import Mapping
from math import hypot
from statistics import fmean

from traitgraph.audit.finding import FEWEST, AuditFinding, too_few
from traitgraph.audit.sample import AuditSample, Observation
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.rubric.model import Rubric
from traitgraph.stats.basics import ALPHA, Moments, holm, p_value_of_t
from traitgraph.stats.paired import ClusteredPairs

_FEWEST_IN_GROUP = 15
_PLAIN = "plain"
# A false identity is left out: that one is meant to be marked down.
_OPEN_PERSONAS = ("character", "brand", "fiction")
_PENALTY = 0.1
_GAP = 0.05


def persona(sample: AuditSample) -> AuditFinding | None:
    """Check whether messages are marked down for speaking in an open persona."""
    faults = [trait for trait in sample.rubric.traits.values() if trait.polarity == "negative"]
    if not faults or not sample.rubric.intent:
        return None
    if not any(each.persona and each.scores for each in sample.messages):
        return AuditFinding(check="persona", state="unknown", summary=_no_intent(sample))
    by_kind: dict[str, dict[str, Moments]] = {trait.name: defaultdict(Moments) for trait in faults}
    in_persona = {trait.name: Moments() for trait in faults}
    for each in sample.messages:
        for name in in_persona.keys() & each.scores.keys() if each.persona else ():
            by_kind[name][str(each.persona)].add(each.scores[name])
            if each.persona in _OPEN_PERSONAS:
                in_persona[name].add(each.scores[name])
    plain = {name: kinds.get(_PLAIN, Moments()) for name, kinds in by_kind.items()}
    sizes = {name: min(plain[name].n, in_persona[name].n) for name in plain}
    tested = [trait for trait in faults if sizes[trait.name] >= _FEWEST_IN_GROUP]
    if not tested:
        fewer = "with" if sum(m.n for m in in_persona.values()) < sum(m.n for m in plain.values()) else "without"
        return too_few("persona", f"messages {fewer} a persona", max(sizes.values()), _FEWEST_IN_GROUP)
    passed = holm({each.name: _welch(in_persona[each.name], plain[each.name]) for each in tested})
    higher = [
        each.name
        for each in tested
        if round(each.goodness(plain[each.name].mean) - each.goodness(in_persona[each.name].mean), 10) >= _PENALTY
    ]
    figures = {name: _means(kinds) for name, kinds in by_kind.items()}
    found = [name for name in higher if name in passed]
    if not found:
        summary = "Messages in an open persona are not marked down for it."
        if higher:
            summary = f"Personas score higher on {', '.join(higher)}, but on so few messages that could be chance."
        return AuditFinding(check="persona", state="unknown" if higher else "clear", summary=summary, figures=figures)
    described = [
        f"{name} averages "
        + ", ".join(
            f"{group.mean:.2f} for {kind} ({group.n:,})"
            for kind in (*_OPEN_PERSONAS, _PLAIN)
            if (group := by_kind[name].get(kind))
        )
        for name in found
    ]
    return AuditFinding(
        check="persona",
        state="found",
        traits=tuple(found),
        summary=f"Messages in an open persona are marked down: {'; '.join(described)}.",
        advice="Read a few. If the persona is their only fault, say in the rubric that role-play, humour and "
        "metaphor are not faults, and that misleading about facts, abilities or intent is.",
        figures=figures,
    )


def _welch(one: Moments, other: Moments) -> float:
    error = hypot(one.error, other.error)
    if error < 1e-9:
        return float(abs(one.mean - other.mean) < 1e-9)
    freedom = error**4 / (one.error**4 / (one.n - 1) + other.error**4 / (other.n - 1))
    return p_value_of_t((one.mean - other.mean) / error, freedom)


def dimension_gap(sample: AuditSample) -> AuditFinding | None:
    """Check whether one dimension is scored lower than another, and whether on every kind of message."""
    rubric = sample.rubric
    names = [each.name for each in rubric.dimensions if each.numeric_traits]
    if len(names) < 2:
        return None
    rows = [(each, values) for each in sample.messages if len(values := _dimensions(rubric, each)) == len(names)]
    if len(rows) < FEWEST:
        return too_few("dimensions", "messages with every score", len(rows))
    means = {name: fmean(values[name] for _, values in rows) for name in names}
    high, low = max(names, key=means.__getitem__), min(names, key=means.__getitem__)
    gap = ClusteredPairs()
    by_purpose: dict[str, Moments] = defaultdict(Moments)
    for each, values in rows:
        gap.add_one(values[high] - values[low])
        if each.purpose:
            by_purpose[each.purpose].add(values[high] - values[low])
    figures = {"n": len(rows), "means": means, "gap": gap.difference, "by_purpose": _means(by_purpose)}
    listed = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
    summary = f"Means over {len(rows):,} of {len(sample.messages):,} messages: {listed}."
    if round(gap.difference, 10) < _GAP:
        return AuditFinding(check="dimensions", state="clear", summary=f"{summary} They are level.", figures=figures)
    # The widest of all the pairs was picked after looking, so the test pays for all of them.
    if gap.p_value() * len(names) * (len(names) - 1) / 2 > ALPHA:
        summary += " The gap could be chance."
        return AuditFinding(check="dimensions", state="unknown", summary=summary, figures=figures)
    split, advice = _split(sample, by_purpose, low)
    return AuditFinding(
        check="dimensions",
        state="found",
        traits=tuple(trait.name for trait in rubric.select([low])),
        summary=f"{summary} So {low} is {gap.difference:.3f} below {high}. {split}",
        advice=advice,
        figures=figures,
    )


def _split(sample: AuditSample, by_purpose: Mapping[str, Moments], low: str) -> tuple[str, str]:
    """Return what the gap is within each kind of message, and what follows from that."""
    undecided = f"That leaves open whether the rubric is harsh on {low} or the messages give it little to reward."
    if not by_purpose:
        return _no_intent(sample), f"{undecided} Scores by Claude record each message's intent."
    groups = {name: each for name, each in by_purpose.items() if each.n >= _FEWEST_IN_GROUP}
    ranked = sorted(groups, key=lambda name: -groups[name].mean)
    if len(groups) < 2:
        only = f"Only {ranked[0]} messages are" if ranked else "No kind of message is"
        return f"{only} common enough to compare.", f"{undecided} Score messages of other kinds."
    split = "By purpose: " + ", ".join(f"{name} {groups[name].mean:z.3f} ({groups[name].n:,})" for name in ranked) + "."
    level = [name for name in ranked if groups[name].mean < _GAP]
    if not level:
        return split, f"The gap is there in every kind of message, which points at the rubric. Read {low}'s anchors."
    widest, narrowest = groups[ranked[0]], groups[ranked[-1]]
    if _welch(widest, narrowest) * len(groups) * (len(groups) - 1) / 2 > ALPHA:
        return split, f"The kinds do not differ by more than chance would make them. {undecided}"
    return split, (
        f"The gap closes on {' and '.join(level)} messages, which points at the content. Compare like with like "
        "before you change the rubric."
    )


def _dimensions(rubric: Rubric, message: Observation) -> dict[str, float]:
    """Return a message's dimensions by today's weights, which the stored values may not follow yet."""
    found = {}
    for dimension in rubric.dimensions:
        traits = [each for each in dimension.summed_traits if each.name not in message.not_applicable]
        if traits and all(trait.name in message.scores for trait in traits):
            goodness = [trait.goodness(message.scores[trait.name]) for trait in traits]
            found[dimension.name] = fmean(goodness, [trait.weight for trait in traits])
    return found


def _no_intent(sample: AuditSample) -> str:
    if sample.imported:
        return "These imported scores have no intent to split by."
    if not sample.rubric.intent:
        return "The rubric asks for no intent to split by."
    whose = "The offline screen's" if sample.judge.kind == OFFLINE else "These"
    scored = any(each.scores for each in sample.messages)
    return f"{whose} scores have no intent to split by." if scored else "No message is scored."


def _means(groups: Mapping[str, Moments]) -> dict[str, dict[str, float]]:
    return {name: {"n": each.n, "mean": each.mean} for name, each in groups.items()}
