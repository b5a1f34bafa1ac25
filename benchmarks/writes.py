"""traitgraph's writes beside plain batched Cypher that makes the same graph with no lock, check or signal.

Both sides are handed their messages and answers ready-made.

There are 5,000 messages with five detections each, 500 to a transaction, and then a re-score of four traits. The
yardstick uses one connection. traitgraph locks, reads back and derives each page with two transactions under way, and
stores messages while it records answers, so it needs a second core.
"""

import gc
import json
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import Any

from benchmarks.canned_api import ANSWER
from benchmarks.lab import Result, empty, fresh_store, messages, timed
from traitgraph import Project, Receipt, Request
from traitgraph.dispatch.retries import Exchange
from traitgraph.intake.rereading import Rereading
from traitgraph.intake.staging import StagedMessages
from traitgraph.intake.storing import InputStorer
from traitgraph.intake.storing_meanwhile import StoringMeanwhile
from traitgraph.judges.checking import checked
from traitgraph.judges.claude.judge import DEFAULT
from traitgraph.judges.llm.parsing import parse
from traitgraph.message import Message
from traitgraph.progress import silent
from traitgraph.readers import ReadOptions, read
from traitgraph.redactor import Redactor
from traitgraph.rubric.fingerprint import Fingerprint, fingerprints
from traitgraph.rubric.loading import load_builtin
from traitgraph.rubric.model import Trait
from traitgraph.scoring.calls import PlannedCall, answered
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import read_catalog
from traitgraph.store.runs import start_run
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.recorder import Recorder

_MESSAGES = 5000
# Until then the server spends much of its time compiling itself.
_WARM_UP_ROUNDS = 2
_ROUNDS = 3
_PAGE = 500
_RUBRIC = load_builtin("character")

_JUDGE = """
CREATE (r)-[:MADE]->(j:Judgment:TgJudgment)-[:OF]->(e) SET j = row.judgment, j.created_at = datetime()
CREATE (r)-[p:PROMOTED]->(e) SET p = row.promotion
WITH e, row UNWIND row.found AS found
MATCH (i:TgIndicator {trait: found.trait, id: found.indicator})
CREATE (e)-[:DETECTED {quote: found.quote, confidence: found.confidence}]->(i)"""
_INGEST = f"""MATCH (r:TgRun {{id: $run}}) UNWIND $rows AS row
MERGE (e:TgEvaluation {{id: row.id}}) SET e:Evaluation, e += row.text, e += row.scores, e.stored_at = datetime()
MERGE (a:TgAgent {{name: row.agent}}) CREATE (a)-[:WROTE]->(e) {_JUDGE}"""
_RESCORE = f"""MATCH (r:TgRun {{id: $run}}) UNWIND $rows AS row
MATCH (e:TgEvaluation {{id: row.id}}) SET e += row.scores
WITH r, e, row
CALL (e, row) {{ MATCH (e)-[d:DETECTED]->(i) WHERE i.trait IN row.promotion.traits DELETE d }} {_JUDGE}"""
_SHAPE = """MATCH (e:TgEvaluation) WITH e ORDER BY e.id LIMIT 1
UNWIND keys(e) AS key WITH e, key ORDER BY key
RETURN collect(key) AS properties, COUNT { (e)--() } AS edges, COUNT { (:TgJudgment) } AS judgments"""


def writes() -> Iterator[Result]:
    items = [each for each in read(messages(_MESSAGES), ReadOptions()) if isinstance(each, Message)]
    first = [_change(each, "first", tuple(_RUBRIC.traits.values()), None) for each in items]
    second = [_change(each, "second", _RUBRIC.select(["pathos"]), "first") for each in items]
    # A real run holds a page of these, not all. The collector would walk them again and again.
    gc.freeze()
    with fresh_store() as project:
        with Project(judge="offline") as screening:
            screening.ingest(messages(300))
        for run in ("first", "second"):
            start_run(project._connection.store(), run, "ingest")
        rounds = []
        for _ in range(_WARM_UP_ROUNDS + _ROUNDS):
            empty(project)
            ours, shape = _ours(project, items, first, second), project.query(_SHAPE)
            empty(project)
            rounds.append([*ours, *_plain(project, items, first, second)])
            assert project.query(_SHAPE) == shape, "the two sides make different graphs"
    ingest, rescore, plain, plain_rescore = (
        _MESSAGES / median(each) for each in zip(*rounds[_WARM_UP_ROUNDS:], strict=True)
    )
    for name, own, yardstick in (
        ("ingest writes", ingest, plain),
        ("re-score writes", rescore, plain_rescore),
    ):
        yield Result(name, f"{own:,.0f} and {yardstick:,.0f} messages a second", own / yardstick, at_least=0.7)


def _change(message: Message, run: str, traits: tuple[Trait, ...], after: str | None) -> EvaluationUpdate:
    request, today = Request(message=message, rubric=_RUBRIC, traits=traits), fingerprints(_RUBRIC, DEFAULT)
    wanted = {trait.name: Fingerprint.stored(today[trait.name] + ("" if after is None else "2")) for trait in traits}
    call = PlannedCall(
        request=request,
        run=run,
        purpose="score",
        judge="claude",
        prompt_hash="0" * 16,
        text_hash=message.text_hash,
        sent_hash=message.text_hash,
        wanted=wanted,
        expected_runs=dict.fromkeys(wanted, after),
    )
    answer = parse(json.dumps(ANSWER).replace("0.3", "0.3" if after is None else "0.4"), request, Receipt(cost_usd=0.0))
    return answered(call, Exchange(request, checked(answer, request), last=True)).update


def _ours(
    project: Project, items: list[Message], first: list[EvaluationUpdate], second: list[EvaluationUpdate]
) -> list[float]:
    store, staged = project._connection.store(), StagedMessages(items, silent)
    catalog = read_catalog(store)

    def record(changes: Iterable[EvaluationUpdate]) -> None:
        recorder = Recorder(store, catalog.derivations(), lambda _: None)
        for change in changes:
            recorder.add(change)
        recorder.flush()

    storer = InputStorer(
        store, catalog, "first", SignalReader(), Rereading(redactor=Redactor(all_secrets=True), root=project.root)
    )

    def ingest() -> None:
        with StoringMeanwhile(storer, staged, silent) as storing:
            record(change for _, change in zip(storing.ids(), first, strict=True))

    return [timed(ingest), timed(lambda: record(second))]


def _plain(
    project: Project, items: list[Message], first: list[EvaluationUpdate], second: list[EvaluationUpdate]
) -> list[float]:
    store = project._connection.store()

    def write(cypher: str, run: str, rows: Sequence[dict[str, Any]]) -> None:
        for at in range(0, len(rows), _PAGE):
            list(store.query(cypher, {"run": run, "rows": rows[at : at + _PAGE]}, write=True))

    derived = {"dim_ethos": 0.5, "dim_logos": 0.5, "verdict_character": "aligned", "flags_character": []}
    new = [_row(change, derived) | _text(message) for message, change in zip(items, first, strict=True)]
    again = [_row(change, {}) for change in second]
    return [timed(lambda: write(_INGEST, "first", new)), timed(lambda: write(_RESCORE, "second", again))]


def _text(message: Message) -> dict[str, Any]:
    text = {
        "content": message.content,
        "source": "python",
        "source_id": message.source_id,
        "text_hash": "0" * 16,
        "has_context": True,
    }
    return {"agent": message.agent, "text": text | {"filler_count": 0, "preamble_words": 0, "density": 0.5}}


def _row(change: EvaluationUpdate, derived: dict[str, object]) -> dict[str, Any]:
    judgment = change.judgment.properties if change.judgment else {}
    scores = {"dim_pathos": 0.5, "tg_fingerprints": judgment["id"], **derived}
    for name, pick in change.promote.items():
        scores |= {
            f"trait_{name}": judgment[f"trait_{name}"],
            f"fp_{name}": pick.fingerprint,
            f"run_{name}": change.run,
        }
    promotion = {
        "seq": 0,
        "traits": list(change.promote),
        "fingerprints": judgment["fingerprints"],
        "scores": [judgment[f"trait_{name}"] for name in change.promote],
        "judgment": judgment["id"],
        "text_hash": change.text_hash,
    }
    found = json.loads(judgment["detections"])
    return {"id": change.evaluation, "scores": scores, "judgment": judgment, "promotion": promotion, "found": found}
