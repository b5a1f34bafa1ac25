"""Which tier a message gets, and which call follows an answer."""

from dataclasses import replace
from typing import Literal, TypeAlias

from traitgraph.judges.protocol import Answer, Assessed, Request, Scored, WritingRequest
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.signals.cues import CueScanner

TierChoice: TypeAlias = Literal["auto", "standard", "deep"]


class Router:
    """Decides between the standard and the deep tier, by the rubric's `routing` and the user's choice."""

    def __init__(self, rubric: Rubric, judge: JudgeIdentity, choice: TierChoice) -> None:
        self.choice: TierChoice = choice if judge.deep_model else "standard"
        self._rubric = rubric
        self._tiered = judge.deep_model is not None
        self._scanner = CueScanner(rubric) if self.choice == "auto" and rubric.routing.cues else None

    def first(self, request: Request) -> Request:
        """Return the request with the tier that its message starts on, and the reason."""
        if self.choice != "auto":
            return replace(request, tier=self.choice, reason=f"--tier {self.choice}" if self._tiered else None)
        if self._scanner and self._rubric.routing.cues:
            hits = self._scanner.scan(request.message.content)
            cued = sorted({hit.indicator for hit in hits if self._rubric.traits[hit.trait].polarity == "negative"})
            if len(cued) >= self._rubric.routing.cues:
                return replace(request, tier="deep", reason=f"cues of {', '.join(cued)}")
        return replace(request, reason="not flagged by cues")

    def may_escalate(self, request: Request) -> bool:
        """Say whether the answer to this request could send its message to the deep tier."""
        return (
            self.choice == "auto"
            and request.tier == "standard"
            and self._rubric.routing.goodness is not None
            and any(trait.polarity == "negative" for trait in request.traits)
        )

    def after(self, request: Request, answer: Answer) -> Request | None:
        """Return the next call for this message, or `None` when the answer is the last word."""
        if isinstance(request, WritingRequest):
            return None
        if isinstance(answer, Assessed) and request.wants_assessment:
            return replace(request, assessment=answer.text)
        threshold = self._rubric.routing.goodness
        if isinstance(answer, Scored) and threshold is not None and self.may_escalate(request):
            for trait in request.traits:
                score = answer.scores.get(trait.name)
                if score and trait.polarity == "negative" and trait.is_as_bad_as(score.value, threshold):
                    return replace(request, tier="deep", reason=f"the standard pass gave {trait.name} {score.value:g}")
        return None
