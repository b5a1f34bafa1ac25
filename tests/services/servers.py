"""Real Phoenix and MLflow servers, for `make test-services`. Run as a module, it installs them in the user's cache."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import requests

from tests.scenario import until
from traitgraph.settings import Environment

_FOLDER = Environment().traitgraph_cache / "test-services"
# With a newer OpenTelemetry, Phoenix fails as it starts.
_PACKAGES = {"phoenix": ["arize-phoenix==20.26.1", "opentelemetry-sdk==1.44.*"], "mlflow": ["mlflow==3.19.0"]}
_SILENT = {
    "PHOENIX_HOST": "127.0.0.1",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
    "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
}
_SEND = """
import base64, json, sys, urllib.request
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

def ids_as_bytes(pairs):
    return {k: base64.b64encode(bytes.fromhex(v)).decode() if k.endswith("Id") else v for k, v in pairs}

body = ParseDict(json.load(sys.stdin, object_pairs_hook=ids_as_bytes), ExportTraceServiceRequest()).SerializeToString()
headers = {"content-type": "application/x-protobuf", "x-mlflow-experiment-id": "0"}
urllib.request.urlopen(urllib.request.Request(sys.argv[1] + "/v1/traces", body, headers))
"""


def install():
    for name, packages in _PACKAGES.items():
        if not (_FOLDER / name / "bin" / name).exists():
            subprocess.run([sys.executable, "-m", "venv", _FOLDER / name], check=True)
            subprocess.run([_FOLDER / name / "bin" / "pip", "install", "--quiet", *packages], check=True)


def send(url, request_as_json):
    """Both servers take OTLP as protobuf, which only their own environments can write."""
    python = _FOLDER / "phoenix" / "bin" / "python"
    subprocess.run([python, "-c", _SEND, url], input=request_as_json, text=True, check=True)


@contextmanager
def running(name, folder):
    # Phoenix binds its gRPC port to every interface, whatever it is told.
    assert [each for _, each in socket.if_nameindex()] == ["lo"], "run this as `make test-services` does"
    port = {"phoenix": 6006, "mlflow": 5000}[name]
    words = {
        "phoenix": ["serve"],
        "mlflow": ["server", "--host", "127.0.0.1", "--workers", "1", "--backend-store-uri", "sqlite:///m.db"],
    }[name]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **_SILENT}
    with (folder / "log").open("w") as log:
        server = psutil.Popen(
            [_FOLDER / name / "bin" / name, *words], cwd=folder, env=environment, stdout=log, stderr=log
        )

    def answers():
        assert server.poll() is None, (folder / "log").read_text()
        with suppress(requests.RequestException):
            return requests.get(f"http://127.0.0.1:{port}/health{'z' * (name == 'phoenix')}", timeout=5).ok

    try:
        until(answers, 400)
        yield f"http://127.0.0.1:{port}"
    finally:
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


if __name__ == "__main__":
    install()
