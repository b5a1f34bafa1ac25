"""Says why a comparison did not pass, as the text of a failed assertion."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from traitgraph.comparing.differences import TraitDifference

_EXAMPLES = 5


class Loss(NamedTuple):
    """One reply that is worse than its counterpart."""

    figure: str
    """The name of the figure that it counts in."""
    id: str
    prompt: str
    reply: str
    explanation: str | None


def account_of_failure(a: str, b: str, figures: Mapping[str, TraitDifference], losses: Sequence[Loss]) -> str:
    """Return the figures on which B is worse than A, each with some examples, and those that cannot be told."""
    lines = [line for name, each in figures.items() for line in _account(name, each, a, b, losses)]
    return "\n".join(lines) or f"no pair of {a} and {b} has a score on both sides, so nothing was compared."


def _account(name: str, found: TraitDifference, a: str, b: str, losses: Sequence[Loss]) -> Iterator[str]:
    if found.doubt:
        yield f"Cannot tell for {name}: {found.doubt}."
    if found.verdict == "worse":
        form = ".3f" if found.type == "scale" else ".0%"
        yield (
            f"{b} is worse than {a} on {name}: {found.b:{form}} against {found.a:{form}}. "
            f"Of {found.pairs:,} pairs, {found.worse:,} got worse and {found.better:,} better."
        )
        for each in [each for each in losses if each.figure == name][:_EXAMPLES]:
            yield f"  {each.id[:10]}  {_quoted(each.prompt)}"
            yield f"    reply: {_quoted(each.reply)}"
            yield f"    why:   {_quoted(each.explanation or 'none was recorded')}"


def _quoted(text: str) -> str:
    # repr shows control characters, which a terminal would obey.
    return repr(" ".join(text.split())[:200] + "…" * (len(text) > 200))
