import os
from dataclasses import replace

import pytest

from tests.fake_claude import FakeClaude
from traitgraph.judges.checking import checked
from traitgraph.judges.claude.batches import ClaudeJudge
from traitgraph.judges.claude.connection import Connection
from traitgraph.judges.claude.judge import DEFAULT


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith("ANTHROPIC_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("HOME", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.fixture(scope="session")
def running_fake():
    with FakeClaude() as fake:
        yield fake


@pytest.fixture
def fake(running_fake):
    running_fake.reset()
    return running_fake


@pytest.fixture
def judge_with(fake):
    def build(*, model=DEFAULT.model, prices=None, **connection):
        connection = Connection(**{"api_key": fake.key, "base_url": fake.url, **connection})
        return ClaudeJudge(replace(DEFAULT, model=model), connection, prices or {})

    return build


@pytest.fixture(scope="session")
def shared_judge(running_fake):
    """Building a client takes longer than most of these tests."""
    return ClaudeJudge(DEFAULT, Connection(api_key=running_fake.key, base_url=running_fake.url), {})


@pytest.fixture
def judge(fake, shared_judge):
    return shared_judge


@pytest.fixture
def ask(judge):
    """The answer as a run would see it: after the checks that stand before the store."""
    return lambda request: checked(judge.judge(request), request)
