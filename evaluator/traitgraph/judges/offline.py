"""The offline screen: scores from cues and signals alone, so that the whole workflow runs with no key."""

from collections.abc import Sequence

from traitgraph.hashing import digest
from traitgraph.judges.protocol import FREE, Detection, Request, Score, Scored
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.signals.cues import CueHit, CueScanner
from traitgraph.signals.measure import SignalReader, Signals

VERSION = "1"


class OfflineJudge:
    def __init__(self, filler_phrases: Sequence[str] = ()) -> None:
        version = f"{VERSION}+{digest(sorted(filler_phrases), 8)}" if filler_phrases else VERSION
        self.identity = JudgeIdentity(kind=OFFLINE, version=version)
        self._signals = SignalReader(filler_phrases)
        self._scanner: tuple[Rubric, CueScanner] | None = None

    def judge(self, request: Request) -> Scored:
        """Is only asked for traits that `identity.covers`."""
        scanner = self._scanner
        if scanner is None or scanner[0] is not request.rubric:
            scanner = self._scanner = (request.rubric, CueScanner(request.rubric))
        text = request.message.content
        hits = scanner[1].scan(text)
        signals = self._signals.measure(text) if any(trait.signal for trait in request.traits) else None
        scores = {trait.name: screen(signals, hits, trait) for trait in request.traits}
        detections = tuple(Detection(trait=hit.trait, indicator=hit.indicator, quote=hit.quote) for hit in hits)
        return Scored(scores=scores, detections=detections, receipt=FREE)


def screen(signals: Signals | None, hits: Sequence[CueHit], trait: Trait) -> Score:
    cued = sum(hit.trait == trait.name for hit in hits)
    share = 1 - 0.6**cued
    if trait.signal and signals and (value := getattr(signals, trait.signal.name)) is not None:
        share = max(share, min(1, (value - trait.signal.low) / (trait.signal.high - trait.signal.low)))
    span = share * (trait.scale.max - trait.scale.min)
    if trait.scale.step:
        span = round(span / trait.scale.step) * trait.scale.step
    return Score(round(trait.scale.min + span, 6), f"Offline screen: cues of {cued} indicators.")
