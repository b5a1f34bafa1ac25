"""What a release offers must keep working in every later one. `public_surface.txt` is the record of it.

After adding something on purpose, add its lines: `python -m tests.release.test_public_surface` prints them all.
"""

import dataclasses
import inspect
import re
import typing
from pathlib import Path

import click
import pytest

import traitgraph
from traitgraph_cli.main import program

RECORD = Path(__file__).with_name("public_surface.txt")

# Reachable, but the library's own business.
NOT_OFFERED = re.compile(
    r"Assessed|Unavailable|JudgeIdentity\.covers|Selection\.since_utc|Query\.(bind|uses)|Settings\."
    r"|Request\.(view|tier|reason|assessment|wants_assessment)|Message\.(context|follows|scores|screened|text_hash|trial_key|is_exported)"
    r"|Run\.(request|fingerprints)|RateLimited\.(remedy|maybe_billed)"
)
BUILT_BY_USERS = (
    "Project",
    "Selection",
    "JudgeIdentity",
    "Scored",
    "Score",
    "Detection",
    "Failed",
    "Refused",
    "Receipt",
    "RateLimited",
)


def commands(group=program, path="traitgraph"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def command_line():
    for path, command in commands():
        yield path
        for each in command.params:
            if isinstance(each, click.Argument):
                yield f"{path} <{'required' if each.required else 'optional'}{'...' * (each.nargs < 0)}>"
                continue
            choices = getattr(each.type, "choices", [""] if each.is_flag else ["VALUE"])
            yield from (
                f"{path} {flag} {one}".strip() for flag in (*each.opts, *each.secondary_opts) for one in choices
            )


def parameters(name, function):
    """A line each, so that a new optional one adds a line and changes none."""
    for at, each in enumerate(each for each in inspect.signature(function).parameters.values() if each.name != "self"):
        default = "" if each.default is each.empty else f"={getattr(each.default, '__name__', each.default)!r}"
        if typing.get_origin(each.annotation) is typing.Unpack:
            yield from (f"{name}({key}=...)" for key in typing.get_args(each.annotation)[0].__annotations__)
        place = {each.POSITIONAL_OR_KEYWORD: f"{at}: ", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        yield f"{name}({place}{each.name}{default})"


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


def library():
    for name in traitgraph.__all__:
        yield name
        if inspect.isfunction(function := getattr(traitgraph, name)):
            yield from parameters(name, function)
    for name, kind in exported_classes().items():
        yield from (f"{name}.{each}" for each in public_fields(kind))
        for member, function in methods(kind):
            yield f"{name}.{member}"
            yield from parameters(f"{name}.{member}", function)
        if name in BUILT_BY_USERS:
            yield from parameters(name, kind)
    yield from (f"setting {name}" for name in traitgraph.Settings.model_fields)


def surface():
    return sorted(line for line in {*command_line(), *library()} if not NOT_OFFERED.match(line))


def test_nothing_that_was_offered_is_gone():
    assert sorted(set(RECORD.read_text().splitlines()) - set(surface())) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(set(surface()) - set(RECORD.read_text().splitlines())) == []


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
        lines = parameters("", getattr(traitgraph.Project, method))
        return {re.search(r"[a-z_]+", line)[0] for line in lines if "**" not in line}

    assert arguments(name) == arguments(f"plan_{name}")


if __name__ == "__main__":
    click.echo("\n".join(surface()))
