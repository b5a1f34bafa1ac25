"""The answers that a tuning needs: from the store where it has them, and otherwise bought and stored first.

All is read back from the store, so a tuning that is started again takes the same path and pays for nothing twice.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial

from traitgraph.hashing import digest
from traitgraph.judges.protocol import Score, WritingRequest
from traitgraph.rubric.material import sent_hash, view_of
from traitgraph.scoring.calls import PlannedCall
from traitgraph.scoring.passes import JudgingPass
from traitgraph.scoring.work import MessageWork
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.judgments import Judgment, JudgmentSummary, read_judgments, unattached_judgments
from traitgraph.tuning.spending import Halted, Spender
from traitgraph_graph.store import Store

_MOST_UNANSWERED = 0.2
_TRIES = 2


class StoredAnswers:
    """Answers about one trait: on labelled messages, on the rubric's cases, and from the proposer."""

    def __init__(self, store: Store, spender: Spender, trait: str) -> None:
        self.unanswered: set[tuple[str, str]] = set()
        """Pairs of a prompt's hash and the id of a message that was given up on."""
        self._store, self._spender, self._trait = store, spender, trait

    def on_messages(self, task: str, judging: JudgingPass, ids: Sequence[str]) -> dict[str, Score]:
        """Return the scores of stored messages, by id. It halts the tuning if more than a few have none."""
        spare = int(_MOST_UNANSWERED * len(ids))
        found = self._judgment_ids(task, judging, lambda: list(read_evaluations(self._store, ids)), spare)
        self.unanswered |= {(judging.spec.prompt_hash, id) for id in ids if id not in found}
        return self._scores(found, read_judgments(self._store, found.items()).values())

    def on_cases(self, task: str, judging: JudgingPass, cases: Sequence[StoredEvaluation]) -> dict[str, Score]:
        """Return the scores of cases, by name. One that the judge refuses or keeps failing on has none."""
        view = view_of(judging.spec.rubric, judging.spec.rubric.traits[self._trait])
        hashes = [sent_hash(each.message, each.material, view) for each in cases]

        def with_judgments() -> list[StoredEvaluation]:
            stored = [JudgmentSummary.of(each) for each in unattached_judgments(self._store, hashes)]
            return [replace(each, judgments=stored) for each in cases]

        found = self._judgment_ids(task, judging, with_judgments, spare=len(cases))
        return self._scores(found, unattached_judgments(self._store, hashes))

    def from_proposer(self, task: str, judging: JudgingPass, request: WritingRequest) -> Judgment:
        """Return the proposer's text or its refusal. Any other failure halts the tuning until the next run."""
        spec = judging.spec
        sent = digest([request.instructions, request.text, request.tier, asdict(spec.judge)])
        if not (answer := self._proposal(sent)) or answer.outcome == "failed":
            call = PlannedCall(
                request=request,
                run=spec.run,
                purpose="proposal",
                judge=spec.judge.kind,
                prompt_hash=digest(request.instructions),
                text_hash=sent,
                sent_hash=sent,
                wanted={},
            )
            self._spender.spend(task, judging, [MessageWork(id=request.message.id, calls=[call])], _nothing_more)
            answer = self._proposal(sent)
        if answer is None or answer.outcome == "failed":
            raise Halted(f"the proposer gave no answer ({answer.cause if answer else 'it was not asked'})")
        return answer

    def _proposal(self, sent: str) -> Judgment | None:
        return next(iter(unattached_judgments(self._store, [sent])), None)

    def _judgment_ids(
        self, task: str, judging: JudgingPass, read: Callable[[], list[StoredEvaluation]], spare: int
    ) -> dict[str, str]:
        """Return the judgment that answers each message, after asking about those that have none.

        Up to `spare` messages may go without. They are given up on for good after `_TRIES` failures, since a late
        answer would send the next search down another path, and all of that would be paid for.
        """
        for tried in range(_TRIES + 1):
            evaluations = read()
            found = {each.message.id: id for each in evaluations if (id := judging.answers(each).get(self._trait))}
            missing = [each for each in evaluations if each.message.id not in found]
            are_few = len(missing) <= spare
            due = [each for each in missing if not are_few or _failures(each, judging) < _TRIES]
            works = [work for work in judging.works(self._store, due) if work.traits]
            if not works or tried == _TRIES or (tried and not are_few):
                break
            self._spender.spend(task, judging, works, partial(judging.works_on, self._store))
        if not are_few:
            raise Halted(
                f"the judge left {len(missing)} of {len(evaluations)} unanswered, too many to compare wordings"
            )
        return found

    def _scores(self, found: dict[str, str], judgments: Iterable[Judgment]) -> dict[str, Score]:
        results = {each.id: each.result_for(self._trait) for each in judgments}
        return {id: score for id, judgment in found.items() if isinstance(score := results.get(judgment), Score)}


def _failures(evaluation: StoredEvaluation, judging: JudgingPass) -> int:
    failed = ("failed", judging.spec.purpose, judging.spec.prompt_hash, evaluation.material.text_hash)
    return sum(
        (each.outcome, each.purpose, each.prompt_hash, each.text_hash) == failed for each in evaluation.judgments
    )


def _nothing_more(ids: Iterable[str], /, *, wait_for_equal: bool) -> Iterator[MessageWork]:
    return iter(())
