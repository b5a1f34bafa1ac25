"""Checks on what the judge detected."""

from traitgraph.audit.finding import FEWEST, AuditFinding, some, too_few
from traitgraph.audit.sample import AuditSample
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.stats.basics import ALPHA
from traitgraph.stats.paired import ClusteredPairs

# Never in this many means under 3% of messages, with 95% confidence.
_FEWEST_FOR_NEVER = 100
_LOPSIDED = 1.5
_JUDGED = "messages judged under today's wording"


def silent_indicators(sample: AuditSample) -> AuditFinding | None:
    """Check for indicators that never fire."""
    screen = sample.judge.kind == OFFLINE
    findable = {
        name: ids
        for name, trait in sample.rubric.traits.items()
        if (ids := [each.id for each in trait.indicators if each.cues or not screen])
    }
    if not findable:
        return None
    chances = {name: sum(name in each.current for each in sample.messages) for name in findable}
    tested = [name for name in findable if chances[name] >= _FEWEST_FOR_NEVER]
    if not tested:
        return _unknown("indicators", sample, max(chances.values()), _FEWEST_FOR_NEVER)
    fired = {detection for each in sample.messages for detection in each.detections}
    silent = {name: ids for name in tested if (ids := [id for id in findable[name] if (name, id) not in fired])}
    total, n = sum(len(findable[name]) for name in tested), min(chances[name] for name in tested)
    if not silent:
        summary = f"All {total:,} indicators fired at least once in {n:,} messages."
        return AuditFinding(check="indicators", state="clear", summary=summary)
    # A merit that is never seen says more about the rubric than a fault that is never seen.
    merits_first = sorted(silent, key=lambda name: sample.rubric.traits[name].polarity == "negative")
    ids = [id for name in merits_first for id in silent[name]]
    return AuditFinding(
        check="indicators",
        state="found",
        traits=tuple(silent),
        summary=f"{len(ids):,} of {total:,} indicators never fired in {n:,} messages: {some(ids, 6)}.",
        advice="One for a rare fault may rightly be silent. Write a case that shows it and run `traitgraph test`; "
        "reword or drop what the judge still misses.",
        figures={"silent": silent, "indicators": total, "n": n},
    )


def balance(sample: AuditSample) -> AuditFinding | None:
    """Check whether the judge finds far more faults than merits."""
    traits = {name: trait for name, trait in sample.rubric.traits.items() if trait.indicators}
    faults = {name for name, trait in traits.items() if trait.polarity == "negative"}
    if not faults or faults == traits.keys():
        return None
    needed = {name for name, trait in traits.items() if sample.judge.covers(trait)}
    judged = [each for each in sample.messages if needed <= each.current]
    if len(judged) < FEWEST:
        return _unknown("balance", sample, len(judged), FEWEST)
    # One message's detections come together, so the message is the unit of the test.
    negative, positive, excess = 0, 0, ClusteredPairs()
    for each in judged:
        against = sum(trait in faults for trait, _ in each.detections)
        negative, positive = negative + against, positive + len(each.detections) - against
        excess.add_one(2 * against - len(each.detections))
    summary = f"{negative:,} faults and {positive:,} merits were detected in {len(judged):,} messages."
    figures = {"negative": negative, "positive": positive, "n": len(judged)}
    if not negative or negative < _LOPSIDED * positive:
        return AuditFinding(check="balance", state="clear", summary=summary, figures=figures)
    if excess.p_value() > ALPHA:
        summary += " The difference could be chance."
        return AuditFinding(check="balance", state="unknown", summary=summary, figures=figures)
    offered = sum(len(traits[name].indicators) for name in faults)
    others = sum(len(trait.indicators) for trait in traits.values()) - offered
    return AuditFinding(
        check="balance",
        state="found",
        traits=tuple(name for name in traits if name in faults),
        summary=f"The judge finds mostly faults: {summary}",
        advice=f"The rubric has {offered} negative indicators and {others} positive. "
        + (
            "A judge looks for what it is given: bring them level."
            if offered > others
            else "So read some of the quotes: either the messages earn them, or the negative ones are too broad."
        ),
        figures=figures,
    )


def _unknown(check: str, sample: AuditSample, have: int, need: int) -> AuditFinding:
    if sample.imported:
        return AuditFinding(check=check, state="unknown", summary="Imported scores come with no detections.")
    return too_few(check, _JUDGED, have, need)
