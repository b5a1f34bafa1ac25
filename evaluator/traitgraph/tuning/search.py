"""The search for a better wording. `gepa` chooses what to build on and what to keep; a `Bench` does all the asking.

In each round the proposer sees up to 12 disagreements and 4 agreements among 40 messages. It is the deep model, or the
standard one if there is none or under `--tier standard`. A proposal that misses one of the rubric's cases, which the
present wording passes, is rejected. A message that fails twice is left out, and the run stops if over a fifth have no
answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from traitgraph.judges.protocol import Score
from traitgraph.rubric.scales import Scale
from traitgraph.stats.label_errors import agrees, error_of
from traitgraph.tuning.examples import Example
from traitgraph.tuning.wording import Wording

if TYPE_CHECKING:
    from gepa.core.adapter import EvaluationBatch

SCREENED_ON = 40
"""A proposal must beat its parent on this many messages before it is judged on all of the learning part."""
# A draw of messages that holds no disagreement makes no proposal, and costs nothing.
_DRAWS_A_ROUND = 4
_COMPONENT = "wording"


@dataclass(frozen=True)
class JudgedExample:
    """A labelled message with the judge's answer under one wording."""

    example: Example
    answer: Score


@dataclass(frozen=True, kw_only=True)
class TuningRound:
    """What became of one proposal."""

    rejected: str | None = None
    """Why it was not tried."""
    error: float | None = None
    """On the learning part. `None` if it was rejected, or did no better than the wording that it was made from."""
    wording: Wording | None = None
    """What was proposed, unless it was rejected."""


@dataclass(frozen=True)
class Rejection:
    """Why a proposal cannot be used."""

    cause: str


class Bench(Protocol):
    """The judge and the proposer. Asking the same again must give the same answer, at no cost."""

    def judge(self, wording: Wording, examples: Sequence[Example]) -> Mapping[str, Score]:
        """Return the judge's answers under a wording, by message. A few may be missing."""

    def propose(
        self, parent: Wording, judged: Sequence[JudgedExample], earlier: Sequence[TuningRound]
    ) -> Wording | Rejection:
        """Return a new wording that may be tried, from how the parent did on some messages."""


class Search:
    """Looks for a better wording on the learning part. It is seeded, so it takes the same path on the same answers.

    This is `gepa`'s adapter too: `evaluate`, `make_reflective_dataset` and `propose_new_texts` are for it to call.
    """

    def __init__(self, bench: Bench, present: Wording, learning: Sequence[Example], scale: Scale) -> None:
        self.rounds: list[TuningRound] = []
        self.present_error: float | None = None
        """The error of the present wording on the learning part."""
        self._bench, self._present, self._learning, self._scale = bench, present, list(learning), scale
        self._trouble: Exception | None = None

    def run(self, rounds: int) -> Wording | None:
        """Return the wording that did best, unless that is the present one."""
        from gepa.api import optimize

        def is_over(gepa_state: Any) -> bool:
            return bool(self._trouble) or len(self.rounds) >= rounds or gepa_state.i + 1 >= rounds * _DRAWS_A_ROUND

        adapter: Any = self
        result: Any = optimize(
            seed_candidate={_COMPONENT: self._present.as_json()},
            trainset=self._learning,
            adapter=adapter,
            reflection_minibatch_size=min(SCREENED_ON, len(self._learning)),
            stop_callbacks=is_over,
            logger=_NoLog(),
            track_best_outputs=False,
            seed=0,
        )
        if self._trouble:
            raise self._trouble
        wordings = [Wording.from_json(each[_COMPONENT]) for each in result.candidates]
        errors = {
            each: round(-score, 9) + 0.0 for each, score in zip(wordings, result.val_aggregate_scores, strict=True)
        }
        self.present_error = errors[self._present]
        self.rounds = [replace(each, error=errors.get(each.wording)) if each.wording else each for each in self.rounds]
        best = min(errors, key=errors.__getitem__)
        return None if best == self._present else best

    def evaluate(
        self, batch: list[Example], candidate: dict[str, str], capture_traces: bool = False
    ) -> "EvaluationBatch[JudgedExample | None, None]":
        """Score a wording on some messages. A missing answer counts as the largest error."""
        from gepa.core.adapter import EvaluationBatch

        answers = self._bench.judge(Wording.from_json(candidate[_COMPONENT]), batch)
        judged = [JudgedExample(each, answers[each.id]) if each.id in answers else None for each in batch]
        scale = self._scale
        errors = [error_of(each.answer.value, each.example.label, scale) if each else scale.width for each in judged]
        return EvaluationBatch(outputs=[None] * len(batch), scores=[-each for each in errors], trajectories=judged)

    def make_reflective_dataset(
        self, candidate: dict[str, str], evaluated: "EvaluationBatch[JudgedExample | None, None]", components: list[str]
    ) -> dict[str, list[dict[str, JudgedExample]]]:
        """Return what the proposer may learn from: each answered message, once."""
        distinct = {each.example.id: each for each in evaluated.trajectories or () if each}
        return {_COMPONENT: [{"judged": each} for each in distinct.values()]}

    def propose_new_texts(
        self, candidate: dict[str, str], dataset: Mapping[str, Sequence[Mapping[str, JudgedExample]]], _: list[str]
    ) -> dict[str, str]:
        """Return a new wording, or nothing if there is none to try."""
        judged = [record["judged"] for record in dataset[_COMPONENT]]
        if all(agrees(each.answer.value, each.example.label, self._scale) for each in judged):
            return {}
        try:
            proposal = self._bench.propose(Wording.from_json(candidate[_COMPONENT]), judged, self.rounds)
        except Exception as error:  # noqa: BLE001 - gepa would swallow it and ask again, so `run` raises it
            self._trouble = error
            return {}
        if proposal == self._present or any(proposal == each.wording for each in self.rounds):
            proposal = Rejection("it repeats an earlier wording")
        if isinstance(proposal, Rejection):
            self.rounds.append(TuningRound(rejected=proposal.cause))
            return {}
        self.rounds.append(TuningRound(wording=proposal))
        return {_COMPONENT: proposal.as_json()}


class _NoLog:
    """Takes the place of `gepa`'s logger, which prints."""

    def log(self, message: str) -> None:
        pass
