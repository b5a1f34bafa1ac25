"""Anthropic's Message Batches: half the price, and an answer within a day."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from traitgraph.judges.capabilities import BatchLimits, BatchResult, BatchService, BatchTrouble, ListedBatch
from traitgraph.judges.claude.judge import DirectClaudeJudge
from traitgraph.judges.protocol import FREE, Answer, Failed, Request, Unavailable

if TYPE_CHECKING:
    from anthropic.types.messages import MessageBatch, MessageBatchIndividualResponse, MessageBatchResult

# The API takes 100,000 requests and 256 MB. Smaller batches keep the client's memory small.
MAX_REQUESTS = 10_000
MAX_BYTES = 32 * 10**6
CREATE_SECONDS = 240


class ClaudeJudge(DirectClaudeJudge):
    """Claude on Anthropic's own API, which also takes batches."""

    def batches(self) -> BatchService:
        return Batches(self)


class Batches:
    """Message Batches as a `BatchService`, whose methods say what each of these does."""

    def __init__(self, judge: DirectClaudeJudge) -> None:
        self._judge = judge
        self.limits = BatchLimits(requests=MAX_REQUESTS, bytes=MAX_BYTES, create_seconds=CREATE_SECONDS, kept_days=29)

    def request(self, id: str, request: Request) -> dict[str, Any]:
        return {"custom_id": id, "params": self._judge.parameters(request, batch=True)}

    def prepare(self) -> None:
        with _explained():
            self._batches()

    def create(self, requests: Sequence[dict[str, Any]]) -> str:
        with _explained():
            # Creating a batch is not idempotent: a retry could buy it twice.
            batches = self._batches(max_retries=0, timeout=CREATE_SECONDS)
            created = getattr(batches.create(requests=requests), "id", None)
        if not isinstance(created, str):
            raise BatchTrouble("the API's response was not a batch", unclear=True)
        return created

    def ended(self, id: str) -> bool:
        with _explained():
            return _listed(self._batches().retrieve(id)).ended

    def created_since(self, moment: datetime) -> Iterator[ListedBatch]:
        with _explained():
            page = self._batches().list(limit=100)
            # Taking this for an empty list would have a batch that exists bought again.
            if not isinstance(page.data, list):
                raise BatchTrouble("the API's response was not a list of batches")
            for batch in page:
                if batch.created_at < moment:
                    return
                yield _listed(batch)

    def results(self, id: str) -> Iterator[BatchResult]:
        from anthropic._decoders.jsonl import JSONLDecoder
        from anthropic.types.messages import MessageBatchIndividualResponse

        with _explained():
            # Not `batches.results`, which sends the key to whatever address the batch names.
            lines = self._judge.client.with_options(max_retries=2).get(
                f"/v1/messages/batches/{id}/results",
                cast_to=JSONLDecoder[MessageBatchIndividualResponse],
                options={"headers": {"Accept": "application/binary"}},
                stream=True,
            )
            with closing(lines):
                for line in lines:
                    if not isinstance(line.custom_id, str):
                        raise BatchTrouble("the API's response was not a batch's results")
                    yield BatchResult(line.custom_id, partial(self._answer, line))

    def _answer(self, response: "MessageBatchIndividualResponse", request: Request) -> Answer:
        """Read one result. One that cannot be read fails alone: fetching it again would give the same."""
        from traitgraph.judges.claude.failures import ERRORS, explain

        try:
            answer = self._read(response.result, request)
        except ERRORS as error:
            answer = explain(error)
        return Failed(cause=answer.cause) if isinstance(answer, Unavailable) else answer

    def _read(self, result: "MessageBatchResult", request: Request) -> Answer:
        from traitgraph.judges.claude.failures import way_round_retention

        if result.type == "succeeded":
            return self._judge.read(result.message, request, batch=True)
        if result.type == "errored":
            cause = f"the batch gave {result.error.error.type}: {result.error.error.message}"
            advice = way_round_retention(cause, deep_model=self._judge.goes_to_deep_model(request))
            return Failed(cause=f"{cause} ({advice})" if advice else cause, receipt=FREE)
        return Failed(cause=f"the batch's request ended as {result.type}", receipt=FREE)

    def _batches(self, *, max_retries: int = 2, timeout: float = 60) -> Any:
        batches = self._judge.client.with_options(max_retries=max_retries, timeout=timeout).messages.batches
        if batches is None:
            raise BatchTrouble("this client has no Message Batches")
        return batches


def _listed(batch: "MessageBatch") -> ListedBatch:
    counts = batch.request_counts
    size = counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
    return ListedBatch(batch.id, size, batch.processing_status == "ended")


@contextmanager
def _explained() -> Iterator[None]:
    from traitgraph.judges.claude.failures import ERRORS, explain, is_too_large

    try:
        yield
    except ERRORS as error:
        failure, status = explain(error), getattr(error, "status_code", 0)
        unclear = (status >= 500 and status != 529) or (isinstance(failure, Unavailable) and failure.maybe_billed)
        raise BatchTrouble(failure.cause, unclear=unclear, gone=status == 404, too_large=is_too_large(error)) from error
