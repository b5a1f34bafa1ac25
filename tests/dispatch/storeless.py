"""Runs messages through the real dispatcher and a real judge, with no store behind them."""

from collections import Counter
from dataclasses import dataclass, field

from tests.judges.claude.asks import request
from tests.scenario import RUBRIC, TRAITS
from traitgraph.dispatch.dispatcher import Dispatcher
from traitgraph.dispatch.retries import RetryingCaller
from traitgraph.dispatch.throttle import Budget, Throttle
from traitgraph.judges.protocol import Request, Scored
from traitgraph.judges.routing import Router
from traitgraph.rubric.loading import parse_rubric

SUPPORT = parse_rubric({"support.yaml": RUBRIC}, "")


def asking(text="Message 0.", **more):
    return request(text, rubric=SUPPORT, traits=TRAITS, **more)


def number_of(seen):
    return int(seen.message.split()[1].rstrip("."))


@dataclass
class _Question:
    request: Request
    failed_before: bool
    series = None


@dataclass
class Dispatched:
    exchanges: list = field(default_factory=list)
    stopped: str | None = None
    cause: str = ""

    @property
    def last_words(self):
        return Counter(type(each.answer).__name__ for each in self.exchanges if each.last)

    @property
    def scored(self):
        return sum(each.last and isinstance(each.answer, Scored) for each in self.exchanges)

    @property
    def cost(self):
        return sum(each.answer.receipt.cost_usd for each in self.exchanges)

    def keep(self, question, exchange):
        return exchange

    def take(self, exchange):
        self.exchanges.append(exchange)

    def flush(self):
        pass

    flush_if_due = flush


def dispatch(judge, messages, *, tier="standard", cap=None, concurrency=16, failed_before=0):
    """The first `failed_before` messages are marked as having failed in an earlier run."""
    done, router = Dispatched(), Router(SUPPORT, judge.identity, tier)
    throttle = Throttle(concurrency=concurrency, budget=Budget(cap), patience=60)
    questions = (_Question(router.first(asking(f"Message {at}.")), at < failed_before) for at in range(messages))
    Dispatcher(RetryingCaller(judge, router, throttle, lambda _: True), done).run(questions)
    done.stopped, done.cause = throttle.stopped or (None, "")
    return done
