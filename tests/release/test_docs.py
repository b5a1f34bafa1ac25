"""The manual is run. Blocks marked bash, python and cypher are executed; all other commands are at least parsed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.release.test_promised_names import commands
from traitgraph.settings import Environment, Settings

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
COMMANDS = dict(commands())
# These show the output of the very commands above it.
QUOTE_THEIR_OUTPUT = ("changing-a-rubric.md", "built-in-rubrics.md")


def blocks(name):
    return re.findall(r"^```(\w*)\n(.*?)^```$", PAGES[name].read_text(), re.MULTILINE | re.DOTALL)


def typed(block):
    """Each command's words. One may run over several lines."""
    pending = ""
    for line in block.replace("\\\n", "").splitlines():
        pending += line + "\n"
        try:
            words = shlex.split(pending, comments=True)
        except ValueError:
            continue
        pending = ""
        if words:
            yield words


def run(block, cli):
    """In this process, which is quicker, unless the block needs a shell."""
    if all(words[0] == "traitgraph" and not {"|", ">"} & set(words) for words in typed(block)):
        return "".join(cli(*words[1:]).stdout for words in typed(block))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.check_output(["bash", "-eo", "pipefail", "-c", block], env=os.environ | {"PATH": path}, text=True)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in ("changing-a-rubric.md", "graph.md")))
        for name in PAGES
        if name != "tutorial.md" and {"bash", "python", "cypher"} & set(dict(blocks(name)))
    ],
)
def test_a_pages_examples_work(name, cli, graph, folder):
    shutil.copy(ROOT / "cli" / "traitgraph_cli" / "demo_messages.csv", folder)
    if "ingest demo_messages.csv" not in PAGES[name].read_text():
        cli("ingest", "demo_messages.csv", "--judge", "offline")
    printed = ""
    for kind, block in blocks(name):
        if kind == "bash":
            printed = run(block, cli)
        elif kind == "cypher":
            cli("query", block)
        elif kind == "python":
            exec(block, {})
        elif kind == "yaml" and name == "changing-a-rubric.md":
            pathos = folder / "rubric" / "pathos.yaml"
            pathos.write_text(pathos.read_text().replace("      CMP-CONDOLES:", block + "      CMP-CONDOLES:"))
        elif kind == "text" and name in QUOTE_THEIR_OUTPUT:
            assert set(block.splitlines()) - {"..."} - set(printed.splitlines()) == set()


@pytest.mark.parametrize("name", PAGES)
def test_commands_and_links_exist(name):
    text = PAGES[name].read_text()
    inline = re.findall(r"`(traitgraph [^`\n]+)`", text)
    in_blocks = [line for _, block in blocks(name) for line in block.splitlines() if line.startswith("traitgraph ")]
    for words in (words for each in (*inline, *in_blocks) for words in typed(each) if not words[1].isupper()):
        length = 3 if words[1] == "db" and len(words) > 2 else 2
        if not words[1].startswith("-") and words[1:] != ["db"]:
            command = COMMANDS[" ".join(words[:length])]
            flags = {flag for each in command.get_params(click.Context(command)) for flag in each.opts}
            assert {word for word in words if word.startswith("--")} <= flags, words
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = PAGES[name].parent / (target or name)
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_setting_and_page_is_documented():
    reference = PAGES["commands.md"].read_text()
    wanted = {f"`{name}`" for name in Settings.model_fields}
    wanted |= {name.upper() for name in Environment.model_fields if name.startswith(("traitgraph", "neo4j"))}
    assert sorted(each for each in wanted if each not in reference) == []
    assert [name for name in PAGES if f"docs/{name}" not in PAGES["README.md"].read_text()] == ["README.md"]
    assert all(command.help for command in COMMANDS.values())
