"""The same tests as the fakes pass, on real servers. Only `make test-services` runs this."""

import json
from types import SimpleNamespace

import pytest
import requests

from tests.readers.traces.spans import request
from tests.scenario import until
from tests.services import contract, servers


def phoenix(url):
    def spans():
        return requests.get(f"{url}/v1/projects/default/spans", timeout=60).json().get("data", [])

    def add(*new):
        before = len(spans())
        servers.send(url, json.dumps(request(*new)))
        until(lambda: len(spans()) == before + len(new))

    def scores():
        ids = {"span_ids": [each["context"]["span_id"] for each in spans()]}
        found = requests.get(f"{url}/v1/projects/default/span_annotations", params=ids, timeout=60).json()["data"]
        return sorted(
            (each["span_id"], each["name"], each["result"]["score"], each["result"]["explanation"])
            for each in found
            if each["result"]["label"] != "no_score"
        )

    return SimpleNamespace(address="phoenix://default", variable="PHOENIX_COLLECTOR_ENDPOINT", add=add, scores=scores)


def mlflow(url):
    def scores():
        search = {"locations": [{"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": "0"}}]}
        traces = requests.post(f"{url}/api/3.0/mlflow/traces/search", json=search, timeout=60).json()["traces"]
        return sorted(
            (each["span_id"], each["assessment_name"], float(each["feedback"]["value"]), each["rationale"])
            for trace in traces
            for each in trace.get("assessments", ())
        )

    def add(*new):
        servers.send(url, json.dumps(request(*new)))

    return SimpleNamespace(address="mlflow://Default", variable="MLFLOW_TRACKING_URI", add=add, scores=scores)


@pytest.mark.parametrize("kind", [phoenix, mlflow])
def test_a_conversation_is_followed_and_its_scores_go_back(
    kind, project, rubric, cli, folder, monkeypatch, tmp_path_factory
):
    with servers.running(kind.__name__, tmp_path_factory.mktemp("service")) as url:
        service = kind(url)
        monkeypatch.setenv(service.variable, url)
        contract.follow_a_conversation_and_write_back(service, project, rubric, cli, folder)
        assert "status 404" in cli("watch", f"{kind.__name__}://absent", code=1).output
