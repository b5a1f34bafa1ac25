"""Every test runs in a cleared environment, so none can reach the developer's own database, key or transcripts."""

import gc
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import platformdirs
import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests import scenario
from tests.fake_claude import FakeClaude
from tests.fake_openai import FakeOpenAi
from tests.forked import ForkedCommand
from traitgraph import Project
from traitgraph_cli.main import program
from traitgraph_graph.address import Address
from traitgraph_graph.server import configuration
from traitgraph_graph.server.download import VERSION
from traitgraph_graph.server.private import PrivateServer
from traitgraph_graph.store import Store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_CACHE = os.environ.get("TRAITGRAPH_CACHE") or str(platformdirs.user_cache_path("traitgraph"))
# The store is emptied for each test, so its statistics keep changing, and statements would be planned again.
_PLANS_KEPT = {
    "dbms.cypher.min_replan_interval": "1h",
    "server.memory.query_cache.per_db_cache_num_entries": "5000",
}
# A server that lives for minutes gains nothing from Java's slow, optimising compiler, or from checking classes.
_JAVA_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UnlockDiagnosticVMOptions "
    "-XX:-BytecodeVerificationRemote -XX:-UseParallelGC -XX:+UseSerialGC -XX:+UseTransparentHugePages"
)
_KEPT = ("PATH", "LANG", "TMPDIR", "TEMP", "SYSTEMROOT", "TRAITGRAPH_MAVEN_MIRROR")
_KEPT_PARTS = ("PYTEST", "DOCKER", "CERT", "CA_BUNDLE", "PROXY", "UV_", "PIP_")


def pytest_addoption(parser):
    parser.addoption("--neo4j", default=VERSION, help="The version of the test server.")
    parser.addoption("--scheme", default="bolt", help="bolt, or neo4j to go through routing.")


def pytest_collection_modifyitems(items):
    # A change of the schema makes the server forget every statement's plan, so those tests come last.
    items.sort(key=lambda item: "blank_graph" in item.fixturenames or item.path.name == "test_backup.py")


def pytest_collection_finish():
    # All the tests and libraries stay to the end, so the garbage collector need not look at them again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def cleared_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name not in _KEPT and not any(part in name.upper() for part in _KEPT_PARTS):
                patch.delenv(name)
        home = str(tmp_path_factory.mktemp("home"))
        values = {"HOME": home, "USERPROFILE": home, "TRAITGRAPH_CACHE": _CACHE, "COLUMNS": "80"}
        values["TRAITGRAPH_JAVA_OPTIONS"] = _JAVA_OPTIONS
        for name, value in (values | dict.fromkeys(["NO_PROXY", "no_proxy"], "127.0.0.1,localhost")).items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def distribution(request, cleared_environment):
    return replace(
        Project(os.environ["HOME"])._connection.server.distribution, version=request.config.getoption("--neo4j")
    )


@pytest.fixture(scope="session")
def server(request, distribution, tmp_path_factory):
    """The address of a real Neo4j: in a container when a Docker engine answers, else a private server."""
    start = _in_container if _docker_answers() else _private
    with start(distribution, tmp_path_factory.mktemp("server")) as address:
        yield replace(address, uri=address.uri.replace("bolt", request.config.getoption("--scheme"), 1))


def _docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def _in_container(distribution, folder):
    from testcontainers.community.neo4j import Neo4jContainer

    from traitgraph_graph.server.configuration import silent_settings

    container = Neo4jContainer(f"neo4j:{distribution.version}", password="only-for-tests")
    for name, value in silent_settings(distribution.version).items():
        container.with_env("NEO4J_" + name.replace("_", "__").replace(".", "_"), value)
    container.ports = {7687: ("127.0.0.1", None)}
    with container:
        yield Address(uri=container.get_connection_url(), password="only-for-tests", database="neo4j")


@contextmanager
def _private(distribution, folder):
    private = PrivateServer(folder, distribution)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(configuration, "_PRIVATE", configuration._PRIVATE | _PLANS_KEPT)
            address = private.start()
        yield address
    finally:
        private.stop()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty project folder, which is also the working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRAITGRAPH_HOME", str(tmp_path / ".traitgraph"))
    return tmp_path


@pytest.fixture(scope="session")
def _connection(server):
    store = Store(server)
    yield store
    store.close()


@pytest.fixture
def graph(server, _connection, folder, monkeypatch):
    """Points the product at an emptied database. Call it with Cypher to read or write behind the product's back."""

    def run(cypher, **parameters):
        return list(_connection.query(cypher, parameters, write=True))

    scenario.empty(run)
    for name in ("uri", "password", "database"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(server, name))
    return run


@pytest.fixture
def blank_graph(graph):
    """As `graph`, but never migrated. A test may change its ledger and schema."""
    graph("MATCH (n) DETACH DELETE n")
    yield graph
    graph("MATCH (n) DETACH DELETE n")


@pytest.fixture(scope="session")
def _fake():
    with FakeClaude() as fake:
        yield fake


@pytest.fixture
def claude(_fake, monkeypatch):
    """Gives the product a dummy key for the fake API, and keeps it to the standard tier."""
    _fake.reset()
    monkeypatch.setenv("ANTHROPIC_API_KEY", _fake.key)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", _fake.url)
    monkeypatch.setenv("TRAITGRAPH_TIER", "standard")
    yield _fake
    assert not _fake.rejected


@pytest.fixture(scope="session")
def _other_fake():
    with FakeOpenAi() as fake:
        yield fake


@pytest.fixture
def openai(_other_fake, monkeypatch):
    """Gives the product a dummy key for the fake of chat completions. It is used only under `--judge openai`."""
    _other_fake.reset()
    monkeypatch.setenv("OPENAI_API_KEY", _other_fake.key)
    monkeypatch.setenv("OPENAI_BASE_URL", _other_fake.url)
    yield _other_fake
    assert not _other_fake.rejected


@pytest.fixture(params=["claude", "openai"])
def api(request, monkeypatch):
    """Each fake API in turn, with its judge chosen. Ask for this before `project`, which reads the choice."""
    if request.param == "openai":
        monkeypatch.setenv("TRAITGRAPH_JUDGE", "openai")
        monkeypatch.setenv("TRAITGRAPH_MODEL", "gpt-5-mini")
    return request.getfixturevalue(request.param)


@pytest.fixture
def rubric(folder):
    """Makes a small rubric the project's. `rubric.edit(old, new)` and `rubric.reword(trait)` change its file."""
    return scenario.RubricFile(folder)


@pytest.fixture
def project(graph, claude, rubric):
    with Project() as opened:
        yield opened


@pytest.fixture
def cli(folder):
    """Runs a command in this process, and checks its exit code. Under `--json`, the result has `.json`."""

    def run(*words, code=0, input=None):
        result = CliRunner().invoke(program, list(map(str, words)), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        if "--json" in words and result.stdout:
            result.json = json.loads(result.stdout, parse_constant=pytest.fail)
        return result

    return run


@pytest.fixture
def spawn(folder):
    """Starts a command as a real process, and kills it afterwards if it is still there."""
    started = []
    # A shell starts a background job with Ctrl-C ignored, and the commands would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*words, **options):
        command = [sys.executable, "-c", "from traitgraph_cli.main import main; main()", *map(str, words)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        is_plain = not options and os.name == "posix"
        started.append(
            ForkedCommand(command[3:]) if is_plain else subprocess.Popen(command, text=True, **(streams | options))
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
