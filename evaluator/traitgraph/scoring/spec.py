"""What a run is after."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from traitgraph.judges.routing import Router
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import CODE, Fingerprint, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.store.judgments import Judgment, JudgmentSummary, Purpose


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """What a run is after: which scores it replaces, under which rubric and judge, and how."""

    run: str
    rubric: Rubric
    judge: JudgeIdentity
    router: Router
    fingerprints_to_replace: Mapping[str, frozenset[Fingerprint]] = field(default_factory=dict)
    """By trait. A score with any other fingerprint is left alone."""
    purpose: Purpose = "score"
    judge_shares: bool = False
    """Whether the judge lets its answer for one message stand for an equal one."""
    force: bool = False
    full: bool = False
    accept: bool = False
    batch: bool = False
    low_output_limit: bool = False
    """Whether to ask with a low limit on output first, so that more of a batch fits under a ceiling on cost."""
    retries_until: float = 0.0
    """When this run ended, in seconds, if it is taken up again for its failures."""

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
        return self.judge_shares and self.purpose in ("score", "trial") and not self.force

    def is_deep_enough(self, judgment: Judgment | JudgmentSummary | None) -> bool:
        """Say whether a judgment is from a tier that satisfies this run. What code decides has no tiers."""
        return self.router.choice != "deep" or (
            judgment is not None and (judgment.tier == "deep" or judgment.judge == CODE)
        )

    def may_reuse(self, judgment: Judgment | JudgmentSummary) -> bool:
        """Say whether this run may take a judgment's scores. A trial's count only under the very same prompt."""
        by_trial = judgment.purpose == "trial" and judgment.prompt_hash == self.prompt_hash
        return (by_trial or judgment.purpose == self.purpose == "score") and self.is_deep_enough(judgment)
