"""Checks on the judge's answers as answers: did they come, and did they quote what is there?

They cover all recorded answers, trials included, even where a later call succeeded.
"""

from collections import Counter

from traitgraph.audit.finding import AuditFinding, Share, too_few
from traitgraph.audit.sample import AuditSample
from traitgraph.rubric.fingerprint import OFFLINE

_MISQUOTING = 0.1
_FAILING = 0.05


def dropped_quotes(sample: AuditSample) -> AuditFinding | None:
    """Check how often the judge quotes words that are not in the message."""
    if sample.judge.kind == OFFLINE or not any(trait.indicators for trait in sample.rubric.traits.values()):
        return None
    dropped = [call.dropped_quotes for each in sample.messages for call in each.calls]
    answers = [count for count in dropped if count is not None]
    share = Share(sum(map(bool, answers)), len(answers))
    state = share.against(_MISQUOTING)
    if state == "unknown":
        return _unknown("quotes", sample, share)
    advice = (
        "Such a detection is dropped, but its score stays. Look for indicators that describe an absence or the "
        "whole message, which leave the judge nothing to quote."
    )
    return AuditFinding(
        check="quotes",
        state=state,
        summary=f"{share.hits:,} of {share.n:,} answers ({share.value:.0%}) had a quote that is not in the message.",
        advice=advice if state == "found" else "",
        figures={**share.figures, "quotes": sum(answers)},
    )


def failures(sample: AuditSample) -> AuditFinding | None:
    """Check how often a call fails, is refused or leaves a score out."""
    if sample.judge.kind == OFFLINE:
        return None
    calls = [call for each in sample.messages for call in each.calls]
    causes = Counter(call.cause for call in calls if call.cause)
    share = Share(causes.total(), len(calls))
    state = share.against(_FAILING)
    if state == "unknown":
        return _unknown("failures", sample, share)
    summary = f"{share.hits:,} of {share.n:,} calls ({share.value:.0%}) failed, were refused or left a score out."
    for cause, times in causes.most_common(1):
        summary += f" Most often ({times:,}): {cause[:200].rstrip('.')}."
    advice = (
        "Messages that get no score are seldom typical, so means over the rest can mislead. `traitgraph rescore` "
        "asks again after a failure, and with --force after a refusal."
    )
    return AuditFinding(
        check="failures",
        state=state,
        summary=summary,
        advice=advice if state == "found" else "",
        figures={**share.figures, "refused": sum(call.outcome == "refused" for call in calls)},
    )


def _unknown(check: str, sample: AuditSample, share: Share) -> AuditFinding:
    if sample.imported and not share.n:
        return AuditFinding(check=check, state="unknown", summary="Imported scores come with no record of calls.")
    return too_few(check, "answers from the judge", share.n)
