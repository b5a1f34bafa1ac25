"""The answers that a tuning needs: from the store where it has them, and otherwise bought and stored first.

All is read back from the store, so a tuning that is started again takes the same path and pays for nothing twice.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from traitgraph.judges.protocol import Score, WritingRequest
from traitgraph.scoring.answers import key_of, read_answers, written_answers
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.judgments import Judgment
from traitgraph.store.tunings import record_learning
from traitgraph.tuning.subject import TuningSubject
from traitgraph_graph.store import Store

_MOST_UNANSWERED = 0.2
_TRIES = 2


class Halted(Exception):
    """The tuning can go no further for now. A cause is given where the run's outcome does not have one yet."""


class StoredAnswers:
    """Answers about one trait: on labelled messages, on the rubric's cases, and from the proposer.

    With no session it halts at the first call, which tells a plan how far the stored answers go.
    """

    def __init__(self, store: Store, subject: TuningSubject, session: RunSession | None = None) -> None:
        self.unanswered: set[str] = set()
        """The ids of the messages that were given up on, under some wording."""
        self._store, self._subject, self._session = store, subject, session

    def started(self) -> RunSession:
        """Return the session, having recorded its run and what that learns from."""
        if self._session is None:
            raise Halted
        if self._session.outcome.run is None:
            self._session.start(self._subject.spec_under(self._subject.present))
            record_learning(self._store, self._subject.run, [each.id for each in self._subject.parts.learning])
        return self._session

    def on_messages(self, task: str, spec: RunSpec, ids: Sequence[str]) -> dict[str, Score]:
        """Return the scores of stored messages, by id. It halts the tuning if more than a few have none."""
        found = self._scores(task, spec, lambda: read_evaluations(self._store, ids), int(_MOST_UNANSWERED * len(ids)))
        self.unanswered |= set(ids) - found.keys()
        return found

    def on_cases(self, task: str, spec: RunSpec, cases: Sequence[StoredEvaluation]) -> dict[str, Score]:
        """Return the scores of cases, by name. One that the judge refuses or keeps failing on has none."""
        return self._scores(task, spec, lambda: cases, spare=len(cases))

    def from_proposer(self, task: str, request: WritingRequest) -> Judgment:
        """Return the proposer's text or its refusal. Any other failure halts the tuning until the next run."""
        spec = self._subject.spec_under(self._subject.present, "proposal")
        answer = next(iter(written_answers(self._store, [key_of(request, spec)]).values()), None)
        if answer is None or answer.outcome == "failed":
            with self._spending(task, 1) as session:
                (answer,) = session.ask(spec, [request])
        if answer is None or answer.outcome == "failed":
            raise Halted(f"the proposer gave no answer ({answer.cause if answer else 'it was not asked'})")
        return answer

    @contextmanager
    def _spending(self, task: str, messages: int) -> Iterator[RunSession]:
        session = self.started()
        session.begin_task(task, messages)
        yield session
        if session.outcome.stopped:
            raise Halted

    def _scores(
        self, task: str, spec: RunSpec, read: Callable[[], Iterable[StoredEvaluation]], spare: int
    ) -> dict[str, Score]:
        """Return each message's score, after asking about those that have none.

        Up to `spare` messages may go without. They are given up on for good after `_TRIES` failures, since a late
        answer would send the next search down another path, and all of that would be paid for.
        """
        for tried in range(_TRIES + 1):
            answers = list(read_answers(self._store, spec, read()))
            found = {
                each.evaluation.message.id: score for each in answers if (score := each.score(self._subject.trait.name))
            }
            missing = [each.evaluation for each in answers if each.evaluation.message.id not in found]
            are_few = len(missing) <= spare
            due = [each for each in missing if not are_few or _failures(each, spec) < _TRIES]
            messages = sum(bool(work.traits) for work in decide_all(self._store, spec, due))
            if not messages or tried == _TRIES or (tried and not are_few):
                break
            with self._spending(task, messages) as session:
                session.score(spec, due)
        if not are_few:
            raise Halted(f"the judge left {len(missing)} of {len(answers)} unanswered, too many to compare wordings")
        return found


def _failures(evaluation: StoredEvaluation, spec: RunSpec) -> int:
    failed = ("failed", spec.purpose, spec.prompt_hash, evaluation.material.text_hash)
    return sum(
        (each.outcome, each.purpose, each.prompt_hash, each.text_hash) == failed for each in evaluation.judgments
    )
