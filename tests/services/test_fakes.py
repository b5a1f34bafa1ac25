"""`watch`, `ingest` and `export` on fakes of the tracing services."""

import pytest

from tests.fake_claude.responses import Response
from tests.questions import everything_stored, only
from tests.readers.traces.spans import ferry, otlp
from tests.services import contract
from tests.services.contract import SAYS_TEN, unique
from tests.services.fakes import FakeLangfuse, FakeMlflow, FakePhoenix
from traitgraph.services import json_api


@pytest.fixture
def service(request, monkeypatch):
    fake = getattr(request, "param", FakePhoenix)()
    for name, value in fake.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(json_api, "RETRY", json_api.RETRY.new(backoff_factor=0))
    yield fake
    fake.stop()


@pytest.mark.parametrize("service", [FakePhoenix, FakeMlflow, FakeLangfuse], indirect=True)
def test_a_conversation_is_followed_and_its_scores_go_back(service, project, rubric, cli, folder, graph):
    contract.follow_a_conversation_and_write_back(service, project, rubric, cli, folder)
    assert service.key not in everything_stored(graph)


def test_a_pull_overlaps_the_last_and_goes_no_further_back(service, project, rubric):
    rubric.write(only(SAYS_TEN))
    service.add(*unique(ferry(1)), *unique(ferry(100)))
    assert project.watch(service.address).intake.new == 6
    service.add(*unique(ferry(95)))
    service.requests.clear()
    found = project.watch(service.address)
    assert (found.intake.read, found.intake.new, len(service.requests)) == (3, 3, 4)
    assert service.scores() == [], "scores go back only when asked"


def test_a_service_that_fails_in_mid_pull_loses_and_doubles_nothing(service, project, rubric, cli):
    rubric.write(only(SAYS_TEN))
    service.add(*unique(ferry(1)))
    service.failures = [Response(b"", 429, headers={"retry-after": "0"}), None, Response(b"", 503)]
    assert cli("watch", service.address, "--json").json["new"] == 3

    service.add(*unique(ferry(3)))
    service.failures = [None, Response(f"no such key as {service.key}".encode(), 500)]
    failed = cli("watch", service.address, code=3)
    assert ("status 500" in failed.output, service.key in failed.output, project.status().messages) == (True, False, 3)

    service.failures = [None] * 4 + [Response(b"", 500)]
    assert "no scores could be written back" in cli("watch", service.address, "--write-back", code=3).output
    assert (cli("watch", service.address, "--write-back", "--json").json["new"], len(service.scores())) == (0, 6)


def test_a_score_whose_span_the_service_lacks_holds_up_no_other(service, project, rubric, cli, folder):
    rubric.write(only(SAYS_TEN))
    (folder / "traces.jsonl").write_text(otlp(*unique(ferry(1)), *unique(ferry(3))))
    project.ingest("traces.jsonl")
    service.add(*unique(ferry(1)))
    found = cli("export", service.address, "--json", code=3).json
    assert (found["sent"], found["not_taken"], len(service.scores())) == (3, 3, 3)
    service.add(*unique(ferry(3)))
    assert (project.write_back(service.address).sent, len(service.scores())) == (3, 6)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("phoenix://default", "PHOENIX_COLLECTOR_ENDPOINT must hold"),
        ("phoenix://", "name the project"),
        ("mlflow://1", "MLFLOW_TRACKING_URI must hold"),
        ("langfuse://", "LANGFUSE_PUBLIC_KEY"),
        ("jaeger://x", "watch takes a file"),
    ],
)
def test_a_service_is_called_only_where_the_environment_says(cli, source, cause):
    assert cause in cli("watch", source, "--judge", "none", code=2).output
