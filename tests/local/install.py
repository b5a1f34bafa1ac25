"""Puts llama.cpp, Ollama and a tiny model in the user's cache, unless they are there, for `make test-local`."""

import shutil
import subprocess
import sys
from pathlib import Path

from traitgraph.settings import Environment

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FOLDER = Environment().traitgraph_cache / "test-local"
MODEL_FILE = _FOLDER / "SmolLM2-135M-Instruct.gguf"
LLAMA_SERVER = Path(shutil.which("llama-server") or _FOLDER / "llama" / "bin" / "llama-server")
OLLAMA = Path(shutil.which("ollama") or _FOLDER / "ollama" / "bin" / "ollama")


def install() -> None:
    _FOLDER.mkdir(parents=True, exist_ok=True)
    for program, package in ((LLAMA_SERVER, "llama.cpp"), (OLLAMA, "ollama")):
        if not program.exists():
            conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
            if conda is None:
                sys.exit(f"Error: put {program.name} on the PATH, or install micromamba, which will fetch it.")
            channel = ["--override-channels", "--channel", "conda-forge"]
            where = ["--prefix", program.parents[1]]
            subprocess.run([conda, "create", "--yes", "--quiet", *where, *channel, f"{package}=*=cpu*"], check=True)
    if not MODEL_FILE.exists():
        from tests.local.convert import convert

        unfinished = MODEL_FILE.with_suffix(".part")
        convert(MODEL, unfinished)
        unfinished.replace(MODEL_FILE)


if __name__ == "__main__":
    install()
