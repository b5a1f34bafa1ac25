"""Record a store that every later release must open, with all that a user can have in one.

    python -m scripts.record_store tests/store/full-VERSION

Run it once, at the commit that is released. It uses only the public interface, against the tests' fake of the API, and
writes a backup, the project's files, an unsaved spool, an open batch, and what the release printed about them.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests import questions
from tests.fake_claude import FakeClaude
from tests.labelling import fill
from tests.readers import samples
from tests.readers.traces import spans
from tests.release.test_tutorial import MODE, notice_promises
from tests.scenario import RubricFile, posts, write_csv
from tests.tuning import world
from traitgraph import Project, Selection
from traitgraph.settings import Environment

_EXCHANGES = [
    ("Why does the build fail?", "Great question! Obviously it is the cache. Clear it and build again."),
    ("It still fails.", "That sounds tiring. I am not sure why yet, so please send me the log."),
]
_QUESTIONS, _TUNED, _LOOP = (("--rubric", f"{name}.yaml") for name in ("questions", "tuned", "shop"))
_COMMANDS = (
    *("status", "status --rubric ergonomics", "runs", "diff", "calibrate"),
    *(f"{each} --rubric questions.yaml" for each in ("status", "calibrate", "estimate --agent v1", "compare v1 v2")),
    *(f"{each} --rubric tuned.yaml --agent tuned" for each in ("status", "estimate")),
    *(f"{each} --rubric shop.yaml" for each in ("status", "query tools", "query modes", "query notes")),
)
# Of each file's messages, those with the most history.
_TO_SHOW = """MATCH (e:Evaluation) WITH e ORDER BY COUNT { (e)<-[:OF]-() } DESC, e.id
WITH e.source AS source, collect(e.id)[..3] AS ids UNWIND ids AS id RETURN id ORDER BY id"""
_EXAMPLE = Path(__file__).parents[1] / "cli" / "traitgraph_cli" / "example"
_REPLAY = (
    "replay --agent shop --failing names_order --traits keeps_notes_private --repeat 1 --rubric shop.yaml "
    "--target scripted:numbered --control scripted:brief --as fixed"
)
_TOOL_CHAT = {
    "model": "shop-bot",
    "metadata": {"queue": "returns"},
    "messages": [
        {"role": "system", "content": "Identify the customer before you change an order."},
        {"role": "user", "content": "Where is order 41? I am Café Müller."},
        {"role": "assistant", "tool_calls": [{"function": {"name": "track", "arguments": '{"order": 41}'}}]},
        {"role": "tool", "content": "Scanned at the depot. " * 40 + "Due on Friday."},
        {"role": "assistant", "content": "It left the depot, and is due on Friday."},
        {"role": "user", "content": "Cancel it."},
        {"role": "assistant", "tool_calls": [{"function": {"name": "cancel", "arguments": '{"order": 41}'}}]},
        {"role": "tool", "content": "cancelled"},
        {"role": "assistant", "content": "Cancelled. Act now, this is your last chance to order again!"},
    ],
}


def start(*words: str) -> subprocess.Popen[str]:
    command = [str(Path(sys.executable).with_name("traitgraph")), *words, "--json"]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)


def run(*words: str, code: int = 0) -> object:
    process = start(*words)
    printed, _ = process.communicate()
    assert process.returncode == code, words
    return json.loads(printed)


def write_inputs() -> None:
    """All of it is model-written."""
    Path("chat.jsonl").write_text(json.dumps(_TOOL_CHAT) + "\n")
    Path("session.jsonl").write_text("".join(json.dumps(line) + "\n" for line in samples.claude_code(_EXCHANGES)))
    write_csv("posts.csv", posts(6))
    write_csv("scored.csv", [row | {"trait_honesty": 0.75} for row in posts(2, start=6)])
    write_csv("labels.csv", [{"id": f"m{number}", "compassion": number / 5} for number in range(6)])
    write_csv("spooled.csv", posts(2, start=10))
    write_csv("batched.csv", posts(3, start=20))


def make_history(rubric: RubricFile) -> None:
    run("ingest", "chat.jsonl", "session.jsonl", "scored.csv", "--tier", "standard")
    run("ingest", "posts.csv", "--tier", "deep")
    run("ingest", "chat.jsonl", "session.jsonl", "--rubric", "ergonomics", "--tier", "standard")
    run("calibrate", "labels.csv")
    rubric.reword("compassion")
    run("try", "--sample", "4", "--tier", "standard")
    run("rescore", "--tier", "standard")
    run("rescore", "--traits", "pressure", "--force", "--tier", "standard")
    run("undo")


def ask_every_kind_of_question() -> None:
    """Context, every type of answer, traces, a sample labelled in a sheet and in the app, and a correction."""
    Path("questions.yaml").write_text(questions.EVERY_KIND.replace("name: support", "name: questions"))
    questions.write_lines("chats.jsonl", [questions.chat(number, closing="Thanks.") for number in range(2)])
    write_csv("answers.csv", questions.answers(12))
    Path("traces.jsonl").write_text(spans.otlp(*spans.ferry()))
    run("ingest", "chats.jsonl", "traces.jsonl", "--actions", *_QUESTIONS, "--tier", "standard")
    for agent in ("v1", "v2"):
        run("ingest", "answers.csv", "--set", f"agent={agent}", *_QUESTIONS, "--tier", "standard")
    run(
        "sample", "sheet.csv", "--size", "11", "--seed", "0", "--agent", "v1", "--traits", "follows_policy", *_QUESTIONS
    )
    run("calibrate", fill("sheet.csv", follows_policy=lambda number: "pass" if number % 3 else "fail"), *_QUESTIONS)
    with Project(rubric="questions.yaml") as project:
        review = project.review("scripted")
        (labelling,) = review.samples()
        blind, seen = labelling.question(1), labelling.question(2)
        review.read(seen.id)
        for question in (blind, seen):
            labelling.answer(question.id, question.trait, "fail", note="Model-labelled.")
    run("correct", seen.id, "failure=no_auth", "--why", "It acted too early.", "--rater", "scripted", *_QUESTIONS)


def tune_a_trait(fake: FakeClaude) -> None:
    Path("tuned.yaml").write_text(world.RUBRIC.replace("name: support", "name: tuned"))
    world.judge_learns_the_rule(fake)
    world.proposer_says(fake, world.GOOD)
    run("ingest", write_csv("tuned.csv", world.rows()), "--set", "agent=tuned", *_TUNED, "--tier", "standard")
    with Project(rubric="tuned.yaml") as project:
        world.label(project, random=True, select=Selection(agent="tuned"))
    assert run("tune", "helpful", "--rounds", "1", "--apply", *_TUNED, "--tier", "standard")["applied"]
    run("rescore", "--agent", "tuned", *_TUNED, "--tier", "standard")
    fake.script = fake.score_with = None


def close_the_loop(fake: FakeClaude) -> None:
    """A secret, a gap, notes, an adopted mode, a redaction, a deletion, a replay and a watch."""
    for name in ("support_v2.jsonl", "scripted.py"):
        shutil.copy(_EXAMPLE / name, name)
    # Other rubrics here have these names already.
    checks = (_EXAMPLE / "support.yaml").read_text().replace("gives_order_number", "names_order")
    Path("shop.yaml").write_text(checks.replace("name: support", "name: shop"))
    fake.script = notice_promises
    run("ingest", "support_v2.jsonl", "--set", "agent=shop", *_LOOP)
    odd = [{"id": "leak", "response": "Use password=Tr0ub4dor-made-up."}, {"id": "blank", "response": ""}]
    run(
        "ingest",
        questions.write_lines("odd.jsonl", [{"prompt": "Help?", "agent": "odd"} | each for each in odd]),
        *_LOOP,
    )
    run("discover", "--agent", "shop", *_LOOP)
    run("discover", "--adopt", MODE, *_LOOP)
    run("rescore", "--agent", "shop", *_LOOP, "--tier", "standard")
    fake.script = None
    with Project(rubric="shop.yaml") as project:
        (found,) = project.query("MATCH (:Agent {name: 'shop'})-[:WROTE]->(e) RETURN min(e.id) AS id")
        project.review("scripted").add_note(found["id"], 2, "Model-written: it is curt.")
    run("redact", "Café Müller", "--yes")
    run("delete", "--where", "e.source = 'chat.jsonl' AND e.content STARTS WITH 'It left'", "--yes")
    run(*_REPLAY.split())
    start = datetime(2026, 3, 1, tzinfo=UTC)
    live = [
        {"id": at, "agent": "live", "created_at": (start + timedelta(minutes=at)).isoformat(), "prompt": "Where is it?"}
        | {"response": f"Order #W{at:07} is out." if at < 60 else f"It is out ({at})."}
        for at in range(90)
    ]
    questions.write_lines("live.jsonl", live)
    assert run("watch", "live.jsonl", "--sample", "10%", *_LOOP, "--tier", "standard", code=1)["alarms"]
    assert run("rescore", "--agent", "live", "--sample", "20%", *_LOOP, "--tier", "standard")["calls"]


def leave_answers_in_the_spool(fake: FakeClaude, aside: Path) -> None:
    """Kill an ingest at its third call, and keep its first two answers out of the store."""
    write_csv("lost.csv", posts(1, start=12))
    process = start("ingest", "spooled.csv", "lost.csv", "--concurrency", "1", "--tier", "standard")
    fake.script = lambda seen: process.kill() if "number 12" in seen.message else None
    process.wait()
    fake.script = None
    shutil.copytree(".traitgraph/spool", aside, ignore=shutil.ignore_patterns("*.lock"))
    shutil.rmtree(".traitgraph/spool")
    assert sum(file.read_bytes().count(b'"picks"') for file in aside.rglob("*.json")) == 2
    run("delete", "--where", "e.source ENDS WITH 'lost.csv'", "--yes")
    Path("lost.csv").unlink()


def main(target: Path) -> None:
    target.mkdir()
    kept = {"PATH": os.environ["PATH"], "TRAITGRAPH_CACHE": str(Environment().traitgraph_cache)}
    kept |= {name: value for name, value in os.environ.items() if "CA_BUNDLE" in name or "CERT" in name}
    with tempfile.TemporaryDirectory() as folder, FakeClaude() as fake:
        os.environ.clear()
        os.environ.update(kept, HOME=folder, ANTHROPIC_API_KEY=fake.key, ANTHROPIC_BASE_URL=fake.url)
        (Path(folder) / "project").mkdir()
        os.chdir(Path(folder) / "project")
        try:
            write_inputs()
            make_history(RubricFile(Path.cwd()))
            ask_every_kind_of_question()
            tune_a_trait(fake)
            close_the_loop(fake)
            run("ingest", "batched.csv", "--batch", "--tier", "standard", code=3)
            leave_answers_in_the_spool(fake, target / "spool")
            run("db", "backup", str(target / "store.dump"))
            shutil.copytree(".", target / "project", ignore=shutil.ignore_patterns(".traitgraph", "__pycache__"))
            shutil.copytree(target / "spool", ".traitgraph/spool")

            (batch,) = fake.batches
            requests = [{"custom_id": seen.custom_id, "params": seen.body} for seen in batch.requests]
            (target / "batch.json").write_text(json.dumps({"id": batch.id, "requests": requests}) + "\n")
            ids = [row["id"] for row in run("query", _TO_SHOW)]
            printed = {each: run(*each.split()) for each in (*_COMMANDS, *(f"show {id}" for id in ids))}
            text = json.dumps(printed, ensure_ascii=False).replace(str(Path.cwd()), "PROJECT")
            (target / "printed.json").write_text(text + "\n")
        finally:
            run("db", "stop")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
