"""A gate's three results, and the doubts that `check` and `compare` share."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from traitgraph.rubric.fingerprint import CODE, Fingerprint
from traitgraph.rubric.model import Trait
from traitgraph.store.reading.census import Census

GateVerdict: TypeAlias = Literal["pass", "fail", "cannot_tell"]


def worst_of(results: Iterable[GateVerdict]) -> GateVerdict:
    """Return a gate's result from those of its parts. With no part, it has seen nothing and cannot tell."""
    found = set(results)
    return "fail" if "fail" in found else "pass" if found == {"pass"} else "cannot_tell"


def doubt_of_the_screen(census: Census, traits: Iterable[Trait]) -> str | None:
    """Return why these traits' scores will not do, if any are the offline screen's."""
    if any(each.is_screen for trait in traits for each in _counted(census, trait)):
        return (
            "it rests on the offline screen, which only counts phrases. Run `traitgraph rescore` with a judge, or "
            "pass --judge offline to gate on the screen"
        )
    return None


def doubt_of_unlike_judges(a: Census, b: Census, trait: Trait) -> str | None:
    """Return why two agents' scores cannot be compared, if different judges or wordings gave them."""
    sides = [{each.original() for each in _counted(side, trait) if not each.is_correction} for side in (a, b)]
    checks = {each for side in sides for each in side if each.kind == CODE}
    of_a, of_b = (side - checks for side in sides)
    known_judges = {each for each in of_a | of_b if not each.is_imported}
    if len(checks) > 1 or len(known_judges) > 1 or (of_a and of_b and of_a != of_b):
        return (
            "the replies were scored by different judges or wordings. Run `traitgraph rescore`, with --traits if "
            "some were imported"
        )
    return None


def doubt_of_unlike_rates(sides: Iterable[Census], trait: Trait) -> str | None:
    """Return why the pairs do not stand for all the replies, if parts of one agent's were sampled at unlike rates."""
    if any(side.in_unit(trait.unit).is_sampled_unevenly([trait.name]) for side in sides):
        return (
            "parts of the replies were sampled at unlike rates, so the pairs lean to one of them. To settle it, filter "
            "both sides to one part, or even them out with `traitgraph rescore --sample RATE`"
        )
    return None


def how_to_fill(*, unscored: int, gaps: int) -> str:
    """Return what would get the lacking scores: those of stored messages, and those of replies that never came."""
    remedies = [f"run `traitgraph rescore` for the {unscored:,} unscored (--force asks again after a refusal)"] * bool(
        unscored
    )
    remedies += [f"ingest replies for the {gaps:,} empty, crashed or absent"] * bool(gaps)
    return f"To settle it, {' and '.join(remedies)}"


def _counted(census: Census, trait: Trait) -> list[Fingerprint]:
    return [each for each in census.of(trait.name) if each.is_on_scale_of(trait)]
