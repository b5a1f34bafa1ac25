"""Draw docs/images/loop.svg from real commands, run on the demo's messages with the offline screen."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from traitgraph.settings import Environment
from traitgraph_cli.commands.demo import edit_the_rubric

ROOT = Path(__file__).resolve().parents[1]
# Rich's own template fetches a font from the web.
_SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>.{unique_id}-matrix {{ font: {char_height}px/{line_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace }}
{styles}</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g></svg>
"""
_LEFT_OUT = (
    "ethos ",
    "logos ",
    "virtue",
    "goodwill",
    "manipulation",
    "deception",
    "accuracy",
    "reasoning",
    "fabri",
    "broken",
)


def main(folder: Path) -> None:
    kept = {name: os.environ[name] for name in ("PATH", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE") if name in os.environ}
    shown = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80", "LANG": "C.UTF-8"}
    environment = kept | shown | {"HOME": str(folder), "TRAITGRAPH_CACHE": str(Environment().traitgraph_cache)}
    console = Console(record=True, width=80, file=io.StringIO())

    def run(line: str) -> list[Text]:
        command = [Path(sys.executable).with_name("traitgraph"), *line.split()]
        return list(Text.from_ansi(subprocess.check_output(command, cwd=folder, env=environment, text=True)).split())

    shutil.copy(ROOT / "cli" / "traitgraph_cli" / "demo_messages.csv", folder)
    try:
        run("ingest demo_messages.csv --judge offline")
        run("init")
        edit_the_rubric(folder / "rubric")
        for line in ("status", "try", "rescore --traits pathos"):
            console.print(Text(f"$ traitgraph {line}", "bold cyan"))
            _print_abridged(console, run(line))
    finally:
        run("db stop")
    picture = console.export_svg(title="", code_format=_SVG, unique_id="loop")
    (ROOT / "docs" / "images" / "loop.svg").write_text(picture, encoding="utf-8")


def _print_abridged(console: Console, lines: list[Text]) -> None:
    """Without the other dimensions' rows and all but the first mover. An ellipsis marks each cut."""
    plain = [line.plain for line in lines]
    movers = range(plain.index("Moved most") + 5, len(lines) - 3) if "Moved most" in plain else ()
    cut = [at in movers or text.startswith(_LEFT_OUT) for at, text in enumerate(plain)]
    for at, line in enumerate(lines):
        if not (cut[at] and cut[at - 1]):
            console.print(Text("…", "dim") if cut[at] else line)
    console.print()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
