"""The client's own cost: processor time for each message, and throughput against a slow API."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from time import process_time

import anthropic
import openai

from benchmarks.lab import Result, canned_api, empty, fresh_store, messages, timed
from traitgraph import JudgeIdentity, Project, Request
from traitgraph.judges.claude.batches import ClaudeJudge
from traitgraph.judges.claude.connection import Connection
from traitgraph.judges.claude.judge import DEFAULT
from traitgraph.judges.openai.endpoint import Endpoint
from traitgraph.judges.openai.judge import OpenAiJudge
from traitgraph.message import Message
from traitgraph.rubric.loading import load_builtin

_CONCURRENCY = 32
_LATENCY = 0.5
_FOR_CPU = 1000
_FOR_THROUGHPUT = 5000
_ROUNDS = 3
_OPENAI = {"judge": "openai", "model": "gpt-5-mini"}

Rows = list[dict[str, str]]


def cpu() -> Iterator[Result]:
    ours, bare, peer = _cpu_beside([_bare_loop, _structured_judge])
    yield Result("client CPU, against a bare SDK loop", f"{ours:.1f} and {bare:.1f} ms a message", ours / bare, 1.6)
    yield Result("client CPU, against pydantic-evals", f"{ours:.1f} and {peer:.1f} ms a message", ours / peer, 0.33)


def openai_cpu() -> Iterator[Result]:
    ours, bare = _cpu_beside([_bare_openai_loop], **_OPENAI)
    yield Result("client CPU, against a bare openai loop", f"{ours:.1f} and {bare:.1f} ms a message", ours / bare, 1.6)


def _cpu_beside(yardsticks: list[Callable[[Rows], Callable[[], object]]], **settings: str) -> list[float]:
    """Milliseconds for a message: an ingest's, and then each yardstick's."""
    rows = list(messages(_FOR_CPU))
    with fresh_store(), canned_api(), Project(concurrency=_CONCURRENCY, **settings) as project:

        def ingest() -> None:
            assert project.ingest(rows).changed == 12 * len(rows)

        sides = [ingest, *(each(rows) for each in yardsticks)]
        rounds = []
        for _ in range(1 + _ROUNDS):
            rounds.append([timed(side, process_time) / len(rows) * 1000 for side in sides])
            empty(project)
    return list(map(median, zip(*rounds[1:], strict=True)))


def throughput() -> Iterator[Result]:
    return _throughput_beside(_bare_loop)


def openai_throughput() -> Iterator[Result]:
    return _throughput_beside(_bare_openai_loop, **_OPENAI)


def _throughput_beside(bare_loop: Callable[[Rows], Callable[[], object]], **settings: str) -> Iterator[Result]:
    """A whole ingest, reading and storing included, beside a loop that only sends the same requests."""
    rows = list(messages(_FOR_THROUGHPUT))
    with fresh_store(), canned_api(_LATENCY), Project(concurrency=_CONCURRENCY, **settings) as project:
        project.ingest(rows[: 10 * _CONCURRENCY])
        empty(project)
        ours = len(rows) / timed(lambda: project.ingest(rows))
        assert project.status().messages == len(rows)
        bare = len(rows) / timed(bare_loop(rows))
    figures = f"{ours:.1f} and {bare:.1f} messages a second, where {_CONCURRENCY / _LATENCY:.0f} is ideal"
    yield Result("throughput, against a bare SDK loop", figures, ours / bare, at_least=0.97)


def _bare_loop(rows: Rows) -> Callable[[], object]:
    judge = ClaudeJudge(DEFAULT, Connection(), {})
    client = anthropic.Anthropic(max_retries=0, timeout=600)
    return _sending(rows, judge.parameters, lambda body: client.messages.create(**body).content)


def _bare_openai_loop(rows: Rows) -> Callable[[], object]:
    identity = JudgeIdentity(kind="openai", model=_OPENAI["model"])
    judge = OpenAiJudge(identity, Endpoint(base_url=os.environ["OPENAI_BASE_URL"]), {})
    create = openai.OpenAI(api_key="dummy", max_retries=0).chat.completions.create

    def send(body: dict) -> object:
        # As `extra_body` the schema is not walked, which is the cheapest way to call `create`.
        return create(model=body["model"], messages=body["messages"], extra_body=body).choices

    return _sending(rows, judge.parameters, send)


def _sending(rows: Rows, body_of: Callable[[Request], dict], send: Callable[[dict], object]) -> Callable[[], object]:
    """The very same requests, built beforehand, with nothing done to the answers."""
    rubric = load_builtin("character")
    traits = tuple(rubric.traits.values())
    requests = (Request(message=Message(id="", content=row["content"]), rubric=rubric, traits=traits) for row in rows)
    bodies = list(map(body_of, requests))

    def loop() -> None:
        with ThreadPoolExecutor(_CONCURRENCY) as pool:
            assert all(pool.map(send, bodies))

    return loop


def _structured_judge(rows: Rows) -> Callable[[], object]:
    """Twelve scores in one request. It stores nothing, and is sent only the traits' descriptions."""
    from pydantic import Field, create_model
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import StructuredJudge

    traits = load_builtin("character").traits
    questions = {name: (float, Field(ge=0, le=1, description=trait.description)) for name, trait in traits.items()}
    judge = StructuredJudge(
        create_model("Scores", __doc__="An agent's message.", **questions),
        model=AnthropicModel(str(DEFAULT.model)),
        # As ours. With its default it would stream, which costs it more.
        model_settings={"max_tokens": 16_000},
    )
    cases = [Case(name=row["id"], inputs=row["content"]) for row in rows]

    async def as_given(text: str) -> str:
        return text

    def evaluate() -> None:
        dataset = Dataset(name="bench", cases=cases, evaluators=[judge])
        report = dataset.evaluate_sync(as_given, max_concurrency=_CONCURRENCY, progress=False)
        assert sum(len(case.scores) for case in report.cases) == 12 * len(rows)

    return evaluate
