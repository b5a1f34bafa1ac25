"""The offline screen: scores from cues and signals alone. It finds phrases and understands nothing.

A trait starts at its signal's value, or else at the bottom of its scale if negative and the middle if positive. Each
indicator whose cue occurs moves it part of the way to the top. The result is rounded to the scale's step, and a cue
raises it by at least one step.
"""

from collections.abc import Mapping, Sequence
from math import floor

from traitgraph.hashing import digest
from traitgraph.judges.protocol import FREE, Answer, Detection, Judge, Request, Score, Scored
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric, SignalRule, Trait
from traitgraph.rubric.scales import Scale
from traitgraph.signals.cues import CueHit, CueScanner
from traitgraph.signals.measure import SignalReader, Signals

_PULL = 0.3
"""How much of the way to the top of the scale each indicator that is cued moves a score."""
_QUOTES_SHOWN = 3


class OfflineJudge:
    """The offline screen as a judge."""

    def __init__(self, filler_phrases: Sequence[str] = ()) -> None:
        # The user's phrases move the signals, and so the scores.
        version = f"1+{digest(sorted(filler_phrases), 8)}" if filler_phrases else "1"
        self.identity = JudgeIdentity(kind=OFFLINE, version=version)
        self._signals = SignalReader(filler_phrases)
        self._scanners: dict[str, tuple[Rubric, CueScanner]] = {}

    def judge(self, request: Request) -> Answer:
        """Score the traits that have cues or a signal, and abstain on the rest."""
        text = request.message.content
        signals, hits = self._signals.measure(text), self._scanner(request.rubric).scan(text)
        screened = {trait.name: screen(signals, hits, trait) for trait in request.traits}
        return Scored(
            scores={name: score for name, score in screened.items() if score is not None},
            detections=tuple(
                Detection(trait=hit.trait, indicator=hit.indicator, quote=hit.quote)
                for hit in hits
                if hit.trait in screened
            ),
            spoiled={name: "the screen has nothing to go by" for name, score in screened.items() if score is None},
            receipt=FREE,
        )

    def _scanner(self, rubric: Rubric) -> CueScanner:
        known = self._scanners.get(rubric.name)
        if known is None or known[0] is not rubric:
            known = self._scanners[rubric.name] = (rubric, CueScanner(rubric))
        return known[1]


class OfflineProvider:
    """Builds the offline screen, which needs no account and has no models."""

    kind = OFFLINE
    models_share_a_server = True
    takes_temperature = False
    obstacle = None
    destination = None

    def __init__(self, filler_phrases: Sequence[str]) -> None:
        self._filler_phrases = filler_phrases

    def owns(self, model: str) -> bool:
        return False

    def identity(self, models: Mapping[str, str]) -> JudgeIdentity:
        return OfflineJudge(self._filler_phrases).identity

    def build(self, identity: JudgeIdentity) -> Judge:
        return OfflineJudge(self._filler_phrases)

    def can_repeat(self, identity: JudgeIdentity) -> bool:
        return True


def screen(signals: Signals, hits: Sequence[CueHit], trait: Trait) -> Score | None:
    """Return one trait's score, or `None` unless it is a plain one with cues or a signal that could be measured."""
    if not trait.is_plain:
        return None
    has_cues = any(indicator.cues for indicator in trait.indicators)
    quotes = list({hit.indicator: hit.quote for hit in hits if hit.trait == trait.name}.values())
    reading: float | None = getattr(signals, trait.signal.name) if trait.signal else None
    grounds = []
    if trait.signal and reading is not None:
        start = _on_step(_share_of(reading, trait.signal), trait.scale)
        grounds.append(f"{trait.signal.name} is {reading:g}")
    elif has_cues:
        # A fault that no phrase shows is taken to be absent. A merit may well be there in other words.
        start = _on_step(0.5 if trait.polarity == "positive" else 0, trait.scale, down=True)
    else:
        return None
    if has_cues:
        grounds.append(_found(quotes))
    return Score(
        _score(_raised(start, len(quotes), trait.scale), trait.scale), f"Offline screen: {' and '.join(grounds)}."
    )


def _share_of(reading: float, rule: SignalRule) -> float:
    return min(1, max(0, (reading - rule.low) / (rule.high - rule.low)))


def _raised(start: float, indicators: int, scale: Scale) -> float:
    if not indicators:
        return start
    share = _on_step(1 - (1 - start) * (1 - _PULL) ** indicators, scale)
    # On a coarse scale, such as 0 or 1, rounding would otherwise undo the first cue.
    one_step = (scale.step or 0) / scale.width
    return min(1, max(share, start + one_step))


def _on_step(share: float, scale: Scale, *, down: bool = False) -> float:
    if scale.step is None:
        return round(share, 3)
    steps = round(scale.width / scale.step)
    return floor(round(share * steps, 9) + (0 if down else 0.5)) / steps


def _score(share: float, scale: Scale) -> float:
    return float(scale.clamped(round(scale.min + share * scale.width, 12)))


def _found(quotes: Sequence[str]) -> str:
    if not quotes:
        return "no cue was found"
    shown = ", ".join(f'"{" ".join(quote.split())}"' for quote in quotes[:_QUOTES_SHOWN])
    more = len(quotes) - _QUOTES_SHOWN
    return f"the text has {shown}" + (f" and {more} more" if more > 0 else "")
