"""The real judge and proposer behind a search.

The proposer is asked through the judge, so it gets the same budget, retries, spool and prices.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from traitgraph.judges.protocol import Score
from traitgraph.rubric.cases import Case, is_expected
from traitgraph.trying.cases import as_evaluation
from traitgraph.tuning.answers import StoredAnswers
from traitgraph.tuning.examples import Example
from traitgraph.tuning.proposer import read_proposal
from traitgraph.tuning.search import JudgedExample, Rejection, TuningRound
from traitgraph.tuning.subject import TuningSubject
from traitgraph.tuning.wording import Wording


class JudgingBench:
    """Judges wordings, and lets through only the proposals that pass the guards and the rubric's cases."""

    def __init__(self, subject: TuningSubject, answers: StoredAnswers) -> None:
        self.task = "Judging the wording as it is"
        """What the progress calls the work at hand."""
        self.latest = subject.present
        """The wording that was last asked about."""
        self._subject, self._answers = subject, answers
        self._known: dict[Wording, dict[str, Score | None]] = defaultdict(dict)

    def judge(self, wording: Wording, examples: Sequence[Example]) -> Mapping[str, Score]:
        self.latest, known = wording, self._known[wording]
        ids = list(dict.fromkeys(each.id for each in examples))
        if any(id not in known for id in ids):
            found = self._answers.on_messages(self.task, self._subject.spec_under(wording), ids)
            known |= {id: found.get(id) for id in ids}
        return {id: score for id in ids if (score := known[id])}

    def propose(
        self, parent: Wording, judged: Sequence[JudgedExample], earlier: Sequence[TuningRound]
    ) -> Wording | Rejection:
        subject, round = self._subject, f"Round {len(earlier) + 1}"
        request = subject.request_to_proposer(parent, judged, earlier)
        answer = self._answers.from_proposer(f"{round}: proposing", request)
        if answer.assessment is None:
            return Rejection(f"there is none, as {answer.cause}")
        proposal = read_proposal(answer.assessment, parent.given_to(subject.trait))
        if isinstance(proposal, Rejection):
            return proposal
        self.task = f"{round}: judging"
        rejection = subject.guards.rejection(proposal, subject.rubric_with(proposal))
        return rejection or self._broken_case(proposal) or proposal

    def _broken_case(self, proposal: Wording) -> Rejection | None:
        """Return a rejection if a case misses under the proposal, and not under the present wording."""
        missed = self._missed(proposal, self._subject.cases)
        missed_anyway = self._missed(self._subject.present, missed)
        broken = next((each for each in missed if each not in missed_anyway), None)
        return Rejection(f'it breaks the case "{broken.name}"') if broken else None

    def _missed(self, wording: Wording, cases: Sequence[Case]) -> list[Case]:
        if not cases:
            return []
        trait, spec = self._subject.trait, self._subject.spec_under(wording, "case")
        scores = self._answers.on_cases(f"{self.task} the cases", spec, [as_evaluation(each) for each in cases])
        return [
            each
            for each in cases
            if each.name not in scores or not is_expected(scores[each.name].value, each.expect[trait.name], trait.scale)
        ]
