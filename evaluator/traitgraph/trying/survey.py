"""Set a judge's reading of replies beside the phrase list's, and say where the two disagree."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, TypeAlias, get_args

from traitgraph.judges.offline import screen
from traitgraph.judges.protocol import Score
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import Value
from traitgraph.scoring.outcome import Outcome
from traitgraph.signals.cues import CueHit, CueScanner
from traitgraph.signals.matching import canonical
from traitgraph.signals.measure import SignalReader, Signals
from traitgraph.store.judgments import Judgment, NoScore

GapKind: TypeAlias = Literal["missed", "false_alarm", "unmeasurable"]

_LONGEST_PHRASE_WORDS = 8
_PHRASES = 15
_WORST = 5


@dataclass(frozen=True, kw_only=True)
class ReplyScore:
    """One trait's score on one reply."""

    label: str
    score: float | str | None
    explanation: str
    """Or why there is no score."""


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A place where the judge and the phrase list disagree about a reply."""

    kind: GapKind
    trait: str
    detail: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    """One reply, with its signals and scores."""

    id: str
    source: str | None
    content: str
    signals: Signals
    scores: Mapping[str, ReplyScore]
    gaps: Sequence[Gap]


@dataclass(frozen=True, kw_only=True)
class Spread:
    """One trait across many replies."""

    scored: int
    mean: float | None
    distribution: Mapping[float | str, int]
    gaps: Mapping[GapKind, int]


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What `deep` found across all the replies that it read."""

    replies: int
    traits: Mapping[str, Spread]
    phrases: Mapping[str, int]
    """What the judge quoted and the phrase list lacks, each with the number of replies."""
    worst: Sequence[Reply]
    last: Reply | None = field(repr=False)
    outcome: Outcome


class Surveyor:
    """Takes replies one at a time, and keeps only totals."""

    def __init__(self, rubric: Rubric, judge: JudgeIdentity, filler_phrases: Sequence[str]) -> None:
        self._judge = judge
        self._rubric = rubric
        self._reader = SignalReader(filler_phrases)
        self._scanner = CueScanner(rubric)
        self._scores: dict[str, Counter[Value]] = {name: Counter() for name in rubric.traits}
        self._gaps: Counter[tuple[str, GapKind]] = Counter()
        self._phrases: Counter[str] = Counter()
        self._worst: list[tuple[float, int, Reply]] = []
        self._replies = 0
        self._last: Reply | None = None

    def add(self, message: Message, judgments: Mapping[str, Judgment]) -> None:
        """Take one reply. `judgments` has, by trait, the one that scored it or failed to."""
        signals, hits = self._reader.measure(message.content), self._scanner.scan(message.content)
        scores, gaps, phrases = {}, list[Gap](), set[str]()
        for name, trait in self._rubric.traits.items():
            judgment = judgments.get(name)
            scores[name] = self._score(trait, judgment)
            if judgment is None or (score := scores[name].score) is None:
                continue
            self._scores[name][score] += 1
            if trait.polarity == "negative" and judgment.judge != OFFLINE and not isinstance(score, str):
                quotes = [each.quote for each in judgment.detections_of(name)]
                gaps += filter(None, [_gap(trait, score, quotes, signals, hits)])
                if score > trait.scale.min and screen(signals, hits, trait):
                    phrases.update(filter(None, map(self._new_phrase, quotes)))
        self._last = Reply(
            id=message.id, source=message.source, content=message.content, signals=signals, scores=scores, gaps=gaps
        )
        self._replies += 1
        self._gaps.update((gap.trait, gap.kind) for gap in gaps)
        self._phrases.update(phrases)
        self._rank(self._last)

    def survey(self, outcome: Outcome) -> Survey:
        """Return the totals so far."""
        traits = {
            name: Spread(
                scored=scores.total(),
                mean=_mean(scores),
                distribution=dict(sorted(scores.items(), key=lambda item: (isinstance(item[0], str), item[0]))),
                gaps={kind: self._gaps[name, kind] for kind in get_args(GapKind)},
            )
            for name, scores in self._scores.items()
        }
        return Survey(
            replies=self._replies,
            traits=traits,
            phrases=dict(sorted(self._phrases.items(), key=lambda item: (-item[1], item[0]))[:_PHRASES]),
            worst=[reply for *_, reply in sorted(self._worst, reverse=True)],
            last=self._last,
            outcome=outcome,
        )

    def _score(self, trait: Trait, judgment: Judgment | None) -> ReplyScore:
        result = judgment.result_for(trait.name) if judgment else NoScore(None)
        label = trait.label or trait.name
        if isinstance(result, Score):
            return ReplyScore(
                label=label, score=result.value, explanation=result.explanation or "no explanation was recorded"
            )
        abstention = (
            "the offline screen has no phrases for this" if self._judge.kind == OFFLINE else "there is no judge"
        )
        cause = result.cause if self._judge.covers(trait) else abstention
        return ReplyScore(label=label, score=None, explanation=f"not scored: {cause or 'the judge was not asked'}")

    def _new_phrase(self, quote: str) -> str | None:
        phrase = canonical(quote).strip(" .,:;!?¡¿…-—*_")
        known = self._reader.measure(quote).filler_count or self._scanner.scan(quote)
        return None if known or len(phrase.split()) > _LONGEST_PHRASE_WORDS else phrase

    def _rank(self, reply: Reply) -> None:
        traits = self._rubric.traits
        scored = {name: each.score for name, each in reply.scores.items() if isinstance(each.score, float)}
        if burden := sum(1 - traits[name].goodness(score) for name, score in scored.items()):
            heapq.heappush(self._worst, (burden, -self._replies, reply))
            if len(self._worst) > _WORST:
                heapq.heappop(self._worst)


def _mean(scores: Counter[Value]) -> float | None:
    numbers = {score: replies for score, replies in scores.items() if not isinstance(score, str)}
    return fmean(list(numbers), list(numbers.values())) if numbers else None


def _gap(trait: Trait, score: float, quotes: Sequence[str], signals: Signals, hits: Sequence[CueHit]) -> Gap | None:
    label, screened, found = trait.label or trait.name, screen(signals, hits, trait), score > trait.scale.min
    cited = f' ("{quotes[0]}")' if quotes else ""
    if screened is None:
        detail = f"{label} {score:g} is beyond what phrases can measure."
        return Gap(kind="unmeasurable", trait=trait.name, detail=detail) if found else None
    if found == (screened.value != trait.scale.min):
        return None
    if found:
        return Gap(kind="missed", trait=trait.name, detail=f"The phrase list missed {label}{cited}.")
    grounds = screened.explanation.partition(": ")[2].rstrip(".")
    detail = f"The phrase list flagged {label} ({grounds}), which the judge finds fine in context."
    return Gap(kind="false_alarm", trait=trait.name, detail=detail)
