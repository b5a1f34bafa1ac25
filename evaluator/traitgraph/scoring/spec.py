"""What a run is after."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from traitgraph.judges.capabilities import can_write, shares_answers
from traitgraph.judges.protocol import Judge
from traitgraph.judges.routing import Router, TierChoice
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import CODE, Fingerprint, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.store.judgments import Judgment, JudgmentSummary, Purpose


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """What a run asks, of whom, and under which rubric. Only for the purpose `score` are the answers promoted."""

    run: str
    rubric: Rubric
    judge: JudgeIdentity
    answerer: Judge | None = None
    """The judge to call, if any is to be."""
    tier: TierChoice = "standard"
    traits: tuple[str, ...] = ()
    """For any purpose but `score`: those to ask for, where that is not all of the rubric's."""
    fingerprints_to_replace: Mapping[str, frozenset[Fingerprint]] = field(default_factory=dict)
    """For the purpose `score`, by trait. A score with any other fingerprint is left alone."""
    purpose: Purpose = "score"
    force: bool = False
    asks_after_refusal: bool = False
    """Whether to ask again where the judge refused, as `force` does too."""
    full: bool = False
    accept: bool = False
    batch: bool = False
    low_output_limit: bool = False
    """Whether to ask with a low limit on output first, so that more of a batch fits under a ceiling on cost."""
    retries_until: float = 0.0
    """When this run ended, in seconds, if it is taken up again for its failures."""
    answers_since: float = 0.0
    """For any purpose but `score`: the time, in seconds, before which an answer is too old to count."""

    @classmethod
    def asking(cls, run: str, judge: Judge, rubric: Rubric, purpose: Purpose, tier: TierChoice) -> Self:
        """Return the spec for asking a judge about all of a rubric's traits."""
        return cls(run=run, rubric=rubric, judge=judge.identity, answerer=judge, purpose=purpose, tier=tier)

    @property
    def promotes(self) -> bool:
        """Whether its answers become the messages' scores."""
        return self.purpose == "score"

    @cached_property
    def router(self) -> Router:
        return Router(self.rubric, self.judge, self.tier)

    @cached_property
    def asked(self) -> list[str]:
        """The traits that it may ask about."""
        if self.promotes:
            return list(self.fingerprints_to_replace)
        # Code always gives the same answer, so it is not worth repeating.
        traits = self.rubric.judged_traits if self.purpose == "repeat" else self.rubric.traits
        return [name for name in self.traits or traits if self.judge.covers(traits[name])]

    @cached_property
    def of_conversations(self) -> frozenset[str]:
        """The rubric's traits that are about whole conversations."""
        return frozenset(name for name, trait in self.rubric.traits.items() if trait.unit == "conversation")

    @cached_property
    def fingerprints(self) -> dict[str, Fingerprint]:
        """By trait, the fingerprint that this run's scores get."""
        return fingerprint.fingerprints(self.rubric, self.judge)

    @cached_property
    def prompt_hash(self) -> str:
        return fingerprint.prompt_hash(self.fingerprints)

    @property
    def shares_answers(self) -> bool:
        """Whether a message may have the answer that an equal one got. Controls, repeats and `--force` must call."""
        return shares_answers(self.answerer) and self.purpose in ("score", "trial") and not self.force

    def is_deep_enough(self, judgment: Judgment | JudgmentSummary | None) -> bool:
        """Say whether a judgment is from a tier that satisfies this run. What code decides has no tiers."""
        return self.router.choice != "deep" or (
            judgment is not None and (judgment.tier == "deep" or judgment.judge == CODE)
        )

    def asks_model_of(self, judgment: JudgmentSummary) -> bool:
        """Say whether this run may ask the model behind a judgment. One model's refusal does not bind another."""
        deep_model = None if self.router.choice == "standard" else self.judge.deep_model
        # A user's own judge may put any name on its receipts.
        return judgment.asked_model in (None, self.judge.model, deep_model) or not can_write(self.answerer)

    def may_reuse(self, judgment: Judgment | JudgmentSummary) -> bool:
        """Say whether this run may take a judgment's scores. A trial's count only under the very same prompt."""
        by_trial = judgment.purpose == "trial" and judgment.prompt_hash == self.prompt_hash
        return (by_trial or judgment.purpose == self.purpose == "score") and self.is_deep_enough(judgment)
