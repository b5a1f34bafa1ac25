"""What some judges can do besides answering. A run asks what its judge can do, and never what it is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

from traitgraph.errors import TraitgraphError
from traitgraph.judges.protocol import Answer, Request, total_cost

SHORTEST_CACHED = 1_024
"""In tokens: the usual length below which a server caches no prompt."""


@runtime_checkable
class Priced(Protocol):
    """A judge that knows its prices, so that its runs can be capped."""

    def ceiling(self, request: Request, *, batch: bool = False) -> float | None:
        """Return the most that the call can cost, or `None` for a model with no known price."""


@dataclass(frozen=True, kw_only=True)
class ObservedUsage:
    """What a model's recent calls used: the means of their sizes, and how they fared with the prompt cache."""

    traits: float
    output_tokens: float
    cache_tries: int = 0
    """The calls that could have read the cache."""
    cache_hits: int = 0
    cache_writes: int = 0


@dataclass(frozen=True)
class CostEstimate:
    """What some calls are likely to cost, in dollars. A figure is `None` for a model with no known price."""

    calls: int = 0
    direct: float | None = 0.0
    batch_cached: float | None = 0.0
    batch_uncached: float | None = 0.0

    def __add__(self, other: "CostEstimate") -> "CostEstimate":
        return CostEstimate(
            self.calls + other.calls,
            total_cost(self.direct, other.direct),
            total_cost(self.batch_cached, other.batch_cached),
            total_cost(self.batch_uncached, other.batch_uncached),
        )


class Estimator(Protocol):
    """Estimates the calls of one run, in the order in which they would be made."""

    @property
    def from_usage(self) -> bool:
        """Whether the estimates rest on recorded usage, and not on assumptions."""

    def estimate(self, request: Request) -> CostEstimate:
        """Return the likely cost of the request and, on the deep tier, of the call that must follow it."""

    def saving(self, request: Request) -> float | None:
        """Return what asking for the rubric's other traits too would add."""


@runtime_checkable
class Estimating(Protocol):
    """A judge that can say what a run is likely to cost."""

    def estimator(self, observed: Mapping[str, ObservedUsage]) -> Estimator:
        """Return an estimator for one run, given each model's recent usage."""


def shares_answers(judge: object) -> bool:
    """Say whether a judge's answer for one message may stand for another that it would be shown the same of.

    A judge says so with `shares_answers = True`. One that looks at more than `Request.shown` must not.
    """
    return getattr(judge, "shares_answers", False) is True


def can_write(judge: object) -> bool:
    """Say whether a judge takes a `WritingRequest`, as a language model does."""
    return getattr(judge, "can_write", False) is True


class BatchTrouble(TraitgraphError):
    """A batch could not be created, found or fetched."""

    def __init__(self, cause: str, *, unclear: bool = False, gone: bool = False, too_large: bool = False) -> None:
        super().__init__(cause)
        self.unclear = unclear
        """Whether the API may have acted all the same."""
        self.gone = gone
        """Whether the API says that there is no such batch."""
        self.too_large = too_large


@dataclass(frozen=True, kw_only=True)
class BatchLimits:
    """How large a batch may be, how long creating one may take, and how long its results are kept."""

    requests: int
    bytes: int
    create_seconds: float
    kept_days: int


@dataclass(frozen=True)
class ListedBatch:
    """A batch as the API lists it."""

    id: str
    size: int
    ended: bool


@dataclass(frozen=True)
class BatchResult:
    """One request's result. It can be read only beside the request, which the caller finds by its id."""

    request_id: str
    answer_to: Callable[[Request], Answer]


class BatchService(Protocol):
    """An API that takes many requests now and answers them later. Its methods raise `BatchTrouble`."""

    limits: BatchLimits

    def request(self, id: str, request: Request) -> dict[str, Any]:
        """Return the JSON that stands for one request in a batch."""

    def prepare(self) -> None:
        """Do whatever is slow, so that nothing stands between recording a batch and sending it."""

    def create(self, requests: Sequence[dict[str, Any]]) -> str:
        """Send a batch, once, and return its id."""

    def ended(self, id: str) -> bool:
        """Say whether a batch's results are ready."""

    def created_since(self, moment: datetime) -> Iterator[ListedBatch]:
        """Yield the account's batches back to this moment, newest first."""

    def results(self, id: str) -> Iterator[BatchResult]:
        """Yield the results of a batch that has ended, in any order."""


@runtime_checkable
class Batching(Priced, Protocol):
    """A judge that has a batch API."""

    def batches(self) -> BatchService:
        """Return that API."""
