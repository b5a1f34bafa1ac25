"""What a run did."""

from collections import Counter
from dataclasses import dataclass, field

from traitgraph.dispatch.throttle import StopReason
from traitgraph.intake.counts import Intake
from traitgraph.judges.protocol import Receipt, total_cost
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.model import Unit
from traitgraph.scoring.calls import AnsweredCall
from traitgraph.scoring.work import MessageWork
from traitgraph.scratch import ScratchSet
from traitgraph.store.writing.promotion import Committed


@dataclass(kw_only=True)
class Outcome:
    """What a run did, and how far it got. Failed scores and a reached budget are told here, and raise nothing."""

    run: str | None = None
    """`None` when there was nothing to do."""
    judge: JudgeIdentity | None = None
    traits: tuple[str, ...] = ()
    unit: Unit = "message"
    """As in the plan."""
    messages: int = 0
    """The messages that needed work."""
    done: int = 0
    """Those of them that the run got to the end of, with or without success."""
    calls: int = 0
    reused: int = 0
    """The messages that got a score from an earlier answer."""
    checked: int = 0
    """The messages that code checks were run on."""
    failed: int = 0
    """The messages that are left without a score that was wanted."""
    unjudged: int = 0
    """The messages that are left without one because there is no judge, although `none` was not asked for."""
    no_judge: str | None = None
    """Why there is none, and the ways to get one."""
    causes: Counter[str] = field(default_factory=Counter)
    changed: int = 0
    """The scores that were set."""
    scored: int = 0
    """The messages that they were set on."""
    conversations: int = 0
    """Those of them that got a score of the conversation that they end."""
    not_applicable: int = 0
    """The traits that were found not to apply with no call, as a message has no reference or column for them."""
    located: int = 0
    """The failures of conversations that were linked to a turn."""
    not_located: int = 0
    overtaken: int = 0
    cost_usd: float | None = 0.0
    """`None` when a model's price is not known."""
    failed_cost_usd: float = 0.0
    possibly_billed: int = 0
    """The calls that got no answer, and may have been billed all the same. `cost_usd` leaves them out."""
    saved_usd: float | None = None
    """An estimate of what asking for every trait would have cost on top."""
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    dropped_quotes: int = 0
    refreshed: int = 0
    """The messages whose derived values or signals were recomputed."""
    submitted: int = 0
    """The requests that were sent in batches."""
    waiting: int = 0
    """The requests that are in batches which have not ended."""
    intake: Intake | None = None
    stopped: StopReason | None = None
    stop_cause: str | None = None

    @property
    def cache_hit_rate(self) -> float | None:
        """The share of input tokens that were read from the prompt cache."""
        total = self.input_tokens + self.cache_read_tokens + self.cache_write_tokens
        return self.cache_read_tokens / total if total else None

    @property
    def complete(self) -> bool:
        """Whether all the input was read and every wanted score was set."""
        rejected = self.intake and self.intake.rejected
        return not (self.failed or self.not_located or self.unjudged or self.stopped or self.waiting or rejected)


class OutcomeCounter:
    """Counts a run's work in its outcome, as it is done."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.models: set[str] = set()
        """The models that have been asked for with success."""
        self.stopping_status: int | None = None
        """The HTTP status of the response that stopped the run at once, if one did."""
        self._calls_left: dict[str, int] = {}
        self._scored, self._ends_scored, self._collected = ScratchSet(), ScratchSet(), ScratchSet()
        self._failed: set[tuple[str, str]] = set()

    def work(self, work: MessageWork) -> None:
        """Count what one message needed no judge for, and expect its calls."""
        self.outcome.reused += work.reuses and bool(work.updates or not work.traits)
        self.outcome.checked += bool(work.checks)
        if len(work.calls) > 1:
            self._calls_left[work.id] = len(work.calls)
        self.outcome.done += bool(work.scores) and not work.calls and work.equal != "expected"

    def call(self, call: AnsweredCall, *, collected: bool = False) -> None:
        """Count one call's tokens, cost and failure. Of one that is `collected` from a batch, no plan may have told."""
        outcome, judgment = self.outcome, call.judgment
        receipt = judgment.receipt or Receipt()
        outcome.calls += 1
        outcome.cost_usd = total_cost(outcome.cost_usd, receipt.cost_usd)
        outcome.input_tokens += receipt.input_tokens
        outcome.cache_read_tokens += receipt.cache_read_tokens
        outcome.cache_write_tokens += receipt.cache_write_tokens
        outcome.output_tokens += receipt.output_tokens
        outcome.dropped_quotes += judgment.dropped_quotes or 0
        if judgment.outcome != "failed" and receipt.model:
            self.models.add(receipt.asked_model or receipt.model)
        if judgment.cause is not None:
            outcome.failed_cost_usd += receipt.cost_usd or 0.0
        if call.last:
            self.last_word(call)
            if left := self._calls_left.pop(call.update.evaluation, 1) - 1:
                self._calls_left[call.update.evaluation] = left
            elif not collected or self._collected.add(call.update.evaluation):
                outcome.done += 1

    def last_word(self, call: AnsweredCall) -> None:
        """Count a message as failed, once, if this answer left a wanted score out."""
        if (cause := call.judgment.cause) is not None and call.judgment.wanted:
            self.outcome.causes[cause] += 1
            self._failed.add((call.update.evaluation, call.judgment.purpose))
            self.outcome.failed = len(self._failed)

    def committed(self, committed: Committed) -> None:
        """Count the scores that one transaction set."""
        self.outcome.changed += committed.promoted
        self.outcome.scored += sum(map(self._scored.add, committed.messages))
        self.outcome.conversations += sum(map(self._ends_scored.add, committed.conversations))
        self.outcome.not_applicable += committed.not_applicable
        self.outcome.overtaken += committed.overtaken


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, raised once the answers that were in flight have been saved."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__()
        self.outcome = outcome
