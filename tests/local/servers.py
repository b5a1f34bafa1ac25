"""Starts real model servers on the loopback address, with the tiny model, no key and nothing that calls out."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx2
import psutil

from tests.local.install import LLAMA_SERVER, MODEL_FILE, OLLAMA
from tests.scenario import until

MODEL = "smollm2-135m"
_MODELFILE = f'''\
FROM "{MODEL_FILE}"
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER num_thread 1
PARAMETER temperature 0
'''


@contextmanager
def llama_cpp(folder, context):
    port = _free_port()
    options = f"--host 127.0.0.1 --port {port} -t 1 -c {context} -np 1 --no-webui --cache-ram 0".split()
    with _running([LLAMA_SERVER, "-m", MODEL_FILE, *options], f"http://127.0.0.1:{port}/health", folder):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def ollama(folder, context):
    host = f"127.0.0.1:{_free_port()}"
    # A home of its own, so that it neither sees nor changes the user's models and keys.
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    environment |= {"OLLAMA_CONTEXT_LENGTH": str(context), "OLLAMA_NUM_PARALLEL": "1"}
    (folder / "Modelfile").write_text(_MODELFILE)
    with _running([OLLAMA, "serve"], f"http://{host}/api/version", folder, environment):
        subprocess.run([OLLAMA, "create", MODEL], cwd=folder, env=environment, check=True, capture_output=True)
        yield f"http://{host}/v1"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _running(command, health, folder, environment=None):
    log = folder / "server.log"

    def ready():
        assert process.poll() is None, log.read_text()
        try:
            return httpx2.get(health).is_success
        except httpx2.TransportError:
            return False

    with log.open("w") as output:
        process = psutil.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        until(ready)
        yield
    finally:
        # Ollama runs its model in a process of its own.
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()
