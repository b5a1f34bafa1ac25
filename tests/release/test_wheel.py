"""The built wheel, installed outside the checkout, and used from bash in an empty folder."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import psutil
import pytest

from tests.scenario import posts, write_csv

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")


@pytest.fixture(scope="module")
def bash(tmp_path_factory):
    place = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", place], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", place / "venv"], check=True)
    python, (wheel,) = place / "venv" / "bin" / "python", place.glob("*.whl")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", "--no-index", wheel]
    subprocess.run(install, check=True)
    # The dependencies are borrowed from this environment. Its own .pth files, and so the checkout, are not.
    (packages,) = place.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def run(script):
        environment = os.environ | {"PATH": f"{python.parent}:/usr/bin:/bin"}
        done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert run("python -c 'import traitgraph as t; print(t.__file__)'").startswith(str(packages))
    assert (packages / "traitgraph" / "py.typed").exists()
    assert {".html", ".css", ".js"} < {each.suffix for each in packages.glob("traitgraph_cli/review/*/*")}
    return run


def test_the_main_job_works_as_typed(bash, graph):
    write_csv("posts.csv", posts(4))
    shown = bash(
        "eval ingest posts.csv --judge offline; traitgraph init\n"
        "sed -i.bak 's/Stock sympathy/Routine sympathy/' rubric/pathos.yaml\n"
        "eval rescore --traits pathos; traitgraph query ranking; traitgraph report out.html"
    )
    assert "Set 4 scores of compassion on 4 messages" in shown
    assert "agent-2" in Path("out.html").read_text()


@pytest.mark.slow
def test_the_demo_tells_the_story_spends_nothing_and_leaves_nothing(bash, blank_graph, claude, folder, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(folder))
    lines = bash("traitgraph demo").splitlines()

    assert "compassion is stale on 40 messages:" in lines
    assert [line.split()[0] for line in lines if line.endswith("unchanged")] == ["ethos", "logos"]
    assert [line.split()[0] for line in lines if line.endswith("  worse")] == ["gives_order_number"]
    assert "track_order has the most failures: 33% pass with it, and 72% without." in lines
    assert len(lines) < 70
    assert (claude.calls, blank_graph("MATCH (n) RETURN n"), list(folder.glob("*traitgraph*"))) == ([], [], [])
    servers = (each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"]))
    assert not any(word.startswith(f"--home-dir={folder}") for words in servers for word in words)
