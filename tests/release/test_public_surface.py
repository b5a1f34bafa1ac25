"""What a release offers must keep working in every later one. `public_surface.txt` is the record of it.

After adding something on purpose, add its lines: `python -m tests.release.test_public_surface` prints them all.
"""

import dataclasses
import inspect
import re
import typing
from pathlib import Path

import click

import traitgraph
from traitgraph_cli.main import program

RECORD = Path(__file__).with_name("public_surface.txt")

# Reachable, but the library's own business.
NOT_OFFERED = re.compile(
    r"Assessed|Unavailable|Parameter|JudgeIdentity\.covers|Selection\.since_utc|Query\.(bind|read|uses|if_empty)"
    r"|Request\.(tier|reason|assessment|wants_assessment)|Message\.(follows|scores|screened|text_hash)"
    r"|Run\.(request|fingerprints)|Database\.would_replace|Status\.judge_settings"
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
        else:
            place = {each.POSITIONAL_OR_KEYWORD: f"{at}: ", each.VAR_KEYWORD: "**"}.get(each.kind, "")
            yield f"{name}({place}{each.name}{default})"


def ours(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("traitgraph"):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from ours(argument)


def members(kind, name, seen):
    """A class's public members, and those of every class of ours that they hand out."""
    seen.add(kind)
    handed_out = []
    if dataclasses.is_dataclass(kind):
        for each in dataclasses.fields(kind):
            if not each.name.startswith("_"):
                yield f"{name}.{each.name}"
                handed_out.append(each.type)
    for member, value in inspect.getmembers(kind, lambda each: inspect.isfunction(each) or isinstance(each, property)):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            function = getattr(value, "fget", value)
            yield from parameters(f"{name}.{member}", function)
            handed_out += [
                inspect.signature(each).return_annotation for each in (function, *typing.get_overloads(function))
            ]
    # A judge's request reaches into the rubric's model, of which only what the manual names is public.
    for other in (each for annotation in handed_out for each in ours(annotation) if kind is not traitgraph.Request):
        if other not in seen and other.__name__ not in traitgraph.__all__:
            yield from members(other, other.__name__, seen)


def library():
    from traitgraph.settings import Settings

    seen = set()
    for name in traitgraph.__all__:
        yield name
        if inspect.isclass(kind := getattr(traitgraph, name)):
            yield from members(kind, name, seen)
            if name in BUILT_BY_USERS:
                yield from parameters(name, kind)
    yield from (f"setting {name}" for name in Settings.model_fields)


def surface():
    return sorted(line for line in {*command_line(), *library()} if not NOT_OFFERED.match(line))


def test_nothing_that_was_offered_is_gone():
    assert sorted(set(RECORD.read_text().splitlines()) - set(surface())) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(set(surface()) - set(RECORD.read_text().splitlines())) == []


if __name__ == "__main__":
    click.echo("\n".join(surface()))
