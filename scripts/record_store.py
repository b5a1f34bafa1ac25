"""Record a store that every later release must open, with all that a user can have in one.

    python -m scripts.record_store tests/store/full-0.1

Run it once, at the commit that is released. It uses the command line alone, against the tests' fake of the API, and
writes the dump, the project's files, an unsaved spool, an open batch, and what the release printed about them.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fake_claude import FakeClaude
from tests.readers import samples
from tests.scenario import RubricFile, posts, write_csv
from traitgraph.settings import Environment

_EXCHANGES = [
    ("Why does the build fail?", "Great question! Obviously it is the cache. Clear it and build again."),
    ("It still fails.", "That sounds tiring. I am not sure why yet, so please send me the log."),
]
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
    run("ingest", "batched.csv", "--batch", "--tier", "standard", code=3)


def leave_answers_in_the_spool(fake: FakeClaude, aside: Path) -> None:
    """Kill an ingest at its third call, and keep its first two answers out of the store."""
    write_csv("lost.csv", posts(1, start=12))
    process = start("ingest", "spooled.csv", "lost.csv", "--concurrency", "1", "--tier", "standard")
    fake.script = lambda seen: process.kill() if "number 12" in seen.message else None
    process.wait()
    fake.script = None
    shutil.copytree(".traitgraph/spool", aside, ignore=shutil.ignore_patterns("*.lock"))
    shutil.rmtree(".traitgraph/spool")
    assert len(list(aside.rglob("*.json"))) == 2
    run("delete", "m12", "--yes")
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
            leave_answers_in_the_spool(fake, target / "spool")
            run("db", "backup", str(target / "store.dump"))
            shutil.copytree(".", target / "project", ignore=shutil.ignore_patterns(".traitgraph"))
            shutil.copytree(target / "spool", ".traitgraph/spool")

            (batch,) = fake.batches
            requests = [{"custom_id": seen.custom_id, "params": seen.body} for seen in batch.requests]
            (target / "batch.json").write_text(json.dumps({"id": batch.id, "requests": requests}) + "\n")
            ids = [row["id"] for row in run("query", "MATCH (e:Evaluation) RETURN e.id AS id ORDER BY id")]
            commands = ["status", "status --rubric ergonomics", "runs", "diff", "calibrate"]
            printed = {each: run(*each.split()) for each in (*commands, *(f"show {id}" for id in ids))}
            text = json.dumps(printed, ensure_ascii=False).replace(str(Path.cwd()), "PROJECT")
            (target / "printed.json").write_text(text + "\n")
        finally:
            run("db", "stop")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
