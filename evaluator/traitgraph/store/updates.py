"""What is to be written to one evaluation: a new judgment, scores to promote, or both."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.material import Seen
from traitgraph.store.judgments import Judgment


class ScoreToPromote(NamedTuple):
    """Which judgment's score a trait is to get."""

    judgment: str
    fingerprint: Fingerprint
    expected_run: str | None
    """The run that had set the trait when this was planned. If another has set it since, that one stays."""
    seen: Seen = ()


@dataclass(frozen=True, kw_only=True)
class EvaluationUpdate:
    """A change to one evaluation. It is whole in itself and harmless to apply twice, so it can wait in the spool."""

    evaluation: str
    run: str
    text_hash: str
    judgment: Judgment | None = None
    promote: Mapping[str, ScoreToPromote] = field(default_factory=dict)
    """By trait."""

    def as_document(self) -> dict[str, object]:
        """Return this as JSON for the spool. Every later release must be able to read it."""
        return {
            "evaluation": self.evaluation,
            "run": self.run,
            "text_hash": self.text_hash,
            "judgment": self.judgment and self.judgment.properties,
            "picks": {
                trait: {"judgment": judgment, "fingerprint": str(fingerprint), "expected_run": run, "seen": seen}
                for trait, (judgment, fingerprint, run, seen) in self.promote.items()
            },
        }

    @classmethod
    def from_document(cls, saved: Mapping[str, Any]) -> "EvaluationUpdate":
        """Return the update that `as_document` wrote."""
        return cls(
            evaluation=saved["evaluation"],
            run=saved["run"],
            text_hash=saved["text_hash"],
            judgment=saved["judgment"] and Judgment.from_properties(saved["judgment"]),
            promote={
                trait: ScoreToPromote(
                    **each
                    | {"fingerprint": Fingerprint.stored(each["fingerprint"]), "seen": tuple(each.get("seen", ()))}
                )
                for trait, each in saved["picks"].items()
            },
        )


def storing(
    evaluation: str,
    judgment: Judgment,
    expected_runs: Mapping[str, str | None] | None,
    *,
    seen: Mapping[str, Seen] | None = None,
) -> EvaluationUpdate:
    """Return the update that stores a judgment. With `expected_runs` it also promotes the scores that were wanted.

    `seen` gives, by trait, the parts that a score rests on where they are not the judgment's.
    """
    promote = {
        trait: ScoreToPromote(judgment.id, each, expected_runs.get(trait), (seen or {}).get(trait, judgment.seen))
        for trait, each in judgment.wanted.items()
        if expected_runs is not None and trait in judgment.scores
    }
    return EvaluationUpdate(
        evaluation=evaluation, run=judgment.run, text_hash=judgment.text_hash, judgment=judgment, promote=promote
    )
