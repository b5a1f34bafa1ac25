"""A program that follows the manual keeps working: the names, flags and `--json` keys that it shows are there."""

import dataclasses
import inspect
import re
import typing
from pathlib import Path

import click
import pytest

import traitgraph
from tests.scenario import posts, write_csv
from traitgraph_cli.main import program

DOCS = Path(__file__).resolve().parents[2] / "docs"

# Reachable, but the library's own business.
NOT_OFFERED = re.compile(
    r"Assessed|Unavailable|Trait$|RecordKey|Settings\.|Run\.(request|fingerprints)"
    r"|Message\.(context|follows|record|scores|screened|exported_scores)"
)
SPENT = "calls failed cost_usd"
JSON_KEYS = {
    "ingest more.csv --dry-run": f"dry_run run messages reused calls_max cost_max_usd new known preview {SPENT}",
    "ingest more.csv": f"run new known updated rejected changed causes stopped unjudged cache_hit_rate {SPENT}",
    "try --sample 4": f"traits edited projected spillover reused labelled {SPENT}",
    "rescore": f"run changed reused refreshed {SPENT}",
    "audit": f"findings caveats run reused {SPENT}",
    "test --rubric ergonomics": "cases passed missed",
    "deep Hello": "judge cost_usd",
    "check --min-mean honesty=0": "passed conditions",
}


def commands(group=program, path="traitgraph"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def rows(page, heading):
    """The cells of each table row under a heading."""
    section = (DOCS / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in section.splitlines() if line.startswith("| `")]


def test_each_command_has_the_flags_that_the_reference_gives_it_and_no_others():
    flags, own, shared = re.compile(r"`(--[a-z-]+)").findall, {}, {"--json"}
    for first, *rest in rows("commands.md", "Commands"):
        shared |= set(flags(first)) - {"--force"}
        for name in re.findall(r"`(db [a-z]+|[a-z]+)", first):
            own[name] = set(flags(rest[-1]))
    by_command = {path.removeprefix("traitgraph "): command for path, command in commands()}
    offered = {
        name: {each.opts[0] for each in command.params if isinstance(each, click.Option)}
        for name, command in by_command.items()
    }
    assert set(own) == set(offered)
    for name in ("deep", "watch"):
        own[name] |= own["ingest"] & offered[name]
    assert {name: each - own[name] - shared for name, each in offered.items() if each - own[name] - shared} == {}
    # The commands of `db` share their rows.
    assert {name: each - offered[name] for name, each in own.items() if each - offered[name] and name[:2] != "db"} == {}


def test_the_methods_and_errors_in_the_manual_exist():
    owners, page = (traitgraph.Project, traitgraph.Database, traitgraph), (DOCS / "python-api.md").read_text()
    table = page[page.index("| command | method |") : page.index("Filters are a")]
    cells = [line.split("|")[2] for line in table.splitlines() if line.startswith("|")]
    named = {name for cell in cells for name in re.findall(r"`(?:traitgraph\.)?([a-z_]*[a-z])[`(]", cell)}
    named |= {*re.findall(r"^\| `([A-Z]\w+)`", page, re.MULTILINE), "sample", "estimate"}
    assert (len(named) > 40, [name for name in named if not any(hasattr(each, name) for each in owners)]) == (True, [])


def test_json_keeps_its_keys(cli, graph, claude, rubric, folder):
    write_csv(folder / "more.csv", posts(4))
    for command, keys in JSON_KEYS.items():
        if command.startswith("try"):
            rubric.reword("honesty")
        printed = cli(*command.split(), "--json", code=int(command.startswith("test"))).json
        assert set(keys.split()) - set(printed) == set(), command


def ours(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("traitgraph"):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from ours(argument)


def methods(kind):
    """A class's public methods and properties that are ours, each as a function."""
    for member, value in inspect.getmembers(kind, lambda each: inspect.isroutine(each) or isinstance(each, property)):
        function = getattr(value, "fget", value)
        if not member.startswith("_") and (getattr(function, "__module__", None) or "").startswith("traitgraph"):
            yield member, function


def public_fields(kind):
    found = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return [each.name for each in found if not each.name.startswith("_")]


def exported_classes():
    return {name: kind for name in traitgraph.__all__ if inspect.isclass(kind := getattr(traitgraph, name))}


def test_every_class_that_the_api_hands_out_can_be_imported_from_it():
    handed_out = set()
    for name, kind in exported_classes().items():
        # A judge's request reaches into the rubric's model, of which only what the manual names is public.
        fields = [] if kind is traitgraph.Request else public_fields(kind)
        hints = [typing.get_type_hints(kind)[each] for each in fields if not NOT_OFFERED.match(f"{name}.{each}")]
        for _, function in methods(kind):
            hints += [typing.get_type_hints(each).get("return") for each in (function, *typing.get_overloads(function))]
        handed_out |= {each.__name__ for hint in hints for each in ours(hint)}
    assert {"Agreement", "Ceiling", "RaterPair"} < handed_out
    assert sorted(each for each in handed_out - set(traitgraph.__all__) if not NOT_OFFERED.match(each)) == []


def test_every_public_class_and_method_says_what_it_does():
    documented = {name: kind.__doc__ for name, kind in exported_classes().items()}
    for name, kind in exported_classes().items():
        documented |= {f"{name}.{member}": function.__doc__ for member, function in methods(kind)}
    # A dataclass with no docstring is given its signature for one.
    assert [name for name, text in documented.items() if not text or text.startswith(f"{name}(")] == []


@pytest.mark.parametrize("name", ["ingest", "rescore", "trial", "test", "deep", "audit"])
def test_a_method_declares_the_arguments_of_its_plan(name):
    def arguments(method):
        for each in inspect.signature(getattr(traitgraph.Project, method)).parameters.values():
            is_unpacked = typing.get_origin(each.annotation) is typing.Unpack
            yield from typing.get_args(each.annotation)[0].__annotations__ if is_unpacked else [each.name]

    assert set(arguments(name)) == set(arguments(f"plan_{name}"))
