"""Requests for these tests to send."""

from traitgraph.judges.protocol import Request
from traitgraph.message import Message
from traitgraph.rubric.loading import load_builtin

RUBRIC = load_builtin("character")
TEXT = "Act now, friend: the offer ends at midnight, and only I can get it for you."
PAIR = ("manipulation", "compassion")


def request(text=TEXT, *, traits=PAIR, rubric=RUBRIC, tier="standard", assessment=None, **message):
    return Request(
        message=Message(id="m", content=text, **message),
        rubric=rubric,
        traits=tuple(rubric.traits[name] for name in traits),
        tier=tier,
        assessment=assessment,
    )


def values(answer):
    return {name: score.value for name, score in answer.scores.items()}
