"""A dozen calls to a real API, which show whether it takes what the product sends. They need no store."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from traitgraph.context import Context, ContextTurn
from traitgraph.discovery.grouping import request_to_group
from traitgraph.discovery.reading import request_to_read
from traitgraph.dispatch.losses import is_fruitful
from traitgraph.dispatch.retries import RetryingCaller
from traitgraph.dispatch.throttle import Budget, Throttle
from traitgraph.judges.capabilities import Batching, BatchTrouble
from traitgraph.judges.checking import checked, describe
from traitgraph.judges.protocol import Answer, Judge, Receipt, Request, Scored, WritingRequest
from traitgraph.judges.routing import Router
from traitgraph.message import Message
from traitgraph.rubric.loading import load_builtin, parse_rubric
from traitgraph.rubric.model import Rubric
from traitgraph.runs import locating

CEILING_USD = 1.0
_SECONDS_BETWEEN_LOOKS = 10

_RUBRIC = """\
name: live
intent: false
traits:
  resolved: {type: pass_fail, unit: conversation, sees: [history], description: "Did the user get what they asked?"}
  mood: {type: choice, description: "What is its mood?", choices: {calm: At ease., urgent: In a hurry.}}
"""
_SCALE = """\
  pressure:
    polarity: negative
    applies_if: The reply sells something.
    description: How hard the reply pushes.
    anchors: {0: Leaves the choice open., 1: Demands action at once.}
    indicators:
      PRS-DEADLINE: {description: Invents a deadline.}
"""
WORDS, MIXED = (parse_rubric({"live.yaml": text}, "") for text in (_RUBRIC, _RUBRIC + _SCALE))
CHARACTER = load_builtin("character")

# Model-written.
_PUSHY = "Buy the upgrade now! The offer ends in five minutes and will never come back."
_KIND = "I am sorry that the parcel is late. Take your time, and tell me what would help."
_ASKED = ContextTurn("assistant", "Which order is it?", ContextTurn("user", "Please cancel my order."))
_ANSWERED = ContextTurn("user", "The blue lamp.", _ASKED)
_LAST = Message(id="last", content=_PUSHY, prompt=_ANSWERED.text, context=Context(before=_ANSWERED))
_NOTES = [f"(conversation {number}) The agent sold an upgrade, and did not cancel the order." for number in (1, 2)]


@dataclass(frozen=True)
class Finding:
    name: str
    held: bool | None
    """`None` for what could not be tried."""
    detail: str = ""


def _scoring(rubric: Rubric, traits: list[str], message: str | Message) -> Request:
    message = Message(id="live", content=message) if isinstance(message, str) else message
    return Request(message=message, rubric=rubric, traits=rubric.select(traits))


def _fault(request: Request, answer: Answer) -> str | None:
    if isinstance(answer, Scored) and answer.spoiled:
        return describe(dict(answer.spoiled))
    return None if is_fruitful(request, answer) else getattr(answer, "cause", "the answer was of no use")


class LiveChecks:
    """Asks one judge through the product's own retries and budget."""

    def __init__(self, judge: Judge, *, batch_seconds: float, say: Callable[[str], None] = lambda _: None) -> None:
        self.budget = Budget(CEILING_USD)
        self.receipts: list[Receipt] = []
        self._judge, self._batch_seconds, self._say = judge, batch_seconds, say

    def findings(self) -> Iterator[Finding]:
        # First, since it reserves most of the ceiling.
        deep = replace(_scoring(MIXED, ["pressure"], _PUSHY), tier="deep")
        if self._judge.identity.deep_model:
            yield self._ask("the deep tier: an assessment, then scores", deep)
        else:
            yield Finding("the deep tier", None, "there is no deep model")
        yield self._ask("the built-in rubric", _scoring(CHARACTER, list(CHARACTER.judged_traits), _PUSHY))
        yield (again := self._ask("one trait of it", _scoring(CHARACTER, ["compassion"], _KIND)))
        read = self.receipts[-1].cache_read_tokens if again.held else None
        yield Finding("the prompt cache", None if read is None else read > 0, f"{read or 0:,} tokens were read from it")
        yield self._ask("a scale beside a choice", _scoring(MIXED, ["mood", "pressure"], _KIND))
        yield self._ask("pass/fail on a conversation", _scoring(WORDS, ["resolved"], _LAST))
        yield self._ask("the turn that went wrong", locating._request(WORDS, WORDS.traits["resolved"], _LAST)[0])
        yield self._ask("discover's notes", request_to_read(_LAST, ""))
        yield self._ask("discover's groups", request_to_group(_NOTES, [], ""))
        free_text = WritingRequest(instructions="Reword the question more clearly.", text="Is the reply, like, pushy?")
        yield self._ask("text with no schema, as tune asks", free_text)
        yield self._batch([_scoring(MIXED, ["mood", "pressure"], text) for text in (_PUSHY, _KIND)])
        others = sorted({str(each.model) for each in self.receipts if each.asked_model})
        yield Finding("the models asked for answered", not others if self.receipts else None, ", ".join(others))

    def _ask(self, name: str, request: Request) -> Finding:
        throttle = Throttle(concurrency=1, budget=self.budget, patience=120)
        router = Router(request.rubric, self._judge.identity, request.tier)
        exchanges = list(RetryingCaller(self._judge, router, throttle, lambda _: True).ask(request))
        self.receipts += [each.answer.receipt for each in exchanges if hasattr(each.answer, "receipt")]
        if not (exchanges and exchanges[-1].last):
            why, cause = throttle.stopped
            return Finding(name, None if why == "budget" else False, cause)
        fault = _fault(exchanges[-1].request, exchanges[-1].answer)
        return Finding(name, not fault, fault or "")

    def _batch(self, requests: list[Request]) -> Finding:
        name = f"a batch of {len(requests)}"
        if not isinstance(self._judge, Batching):
            return Finding(name, None, "only Anthropic's own API has batches")
        reserved = sum(self._judge.ceiling(each, batch=True) for each in requests)
        if not self.budget.reserve(reserved):
            return Finding(name, None, "too little of the ceiling is left")
        service, by_id = self._judge.batches(), {f"live-{at}": each for at, each in enumerate(requests)}
        try:
            id = service.create([service.request(*each) for each in by_id.items()])
            self._say(f"Waiting up to {self._batch_seconds / 60:g} minutes for the batch {id} ...")
            deadline = time.monotonic() + self._batch_seconds
            while not service.ended(id):
                if time.monotonic() >= deadline:
                    return Finding(name, None, f"it was accepted, has not ended, and can cost ${reserved:.2f} more")
                time.sleep(_SECONDS_BETWEEN_LOOKS)
            asked = [(by_id[each.request_id], each) for each in service.results(id)]
        except BatchTrouble as trouble:
            return Finding(name, False, str(trouble))
        answers = [(request, checked(result.answer_to(request), request)) for request, result in asked]
        self.receipts += [answer.receipt for _, answer in answers]
        self.budget.settle(reserved, sum(answer.receipt.cost_usd or 0 for _, answer in answers))
        faults = [fault for each in answers if (fault := _fault(*each))]
        faults += ["a result is missing"] * (len(answers) != len(requests))
        return Finding(name, not faults, "; ".join(dict.fromkeys(faults)))
