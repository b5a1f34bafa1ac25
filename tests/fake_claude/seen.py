"""A request that the fake accepted, as a test wants to read it."""

import re
from dataclasses import dataclass, field

from tests.fake_claude.rules import blocks, schema_of

_SECTION = re.compile(r"<([\w.]+)-([0-9a-f]{16})>\n(.*?)\n</\1-\2>", re.DOTALL)
_ASKS_FOR_SCORES_AS_JSON = re.compile(r'nothing else:\n\{.*"scores": \[')
_FIELDS = ("prompt", "evidence", "message", "assessment")
_TRAITS = re.compile(r"Score only these traits: (.*)\Z")


@dataclass(kw_only=True, eq=False)
class Seen:
    body: dict = field(repr=False)
    model: str
    message: str
    traits: tuple[str, ...]
    wants_report: bool
    prompt: str | None = None
    evidence: str | None = None
    assessment: str | None = None
    context: tuple[tuple[str, str], ...] = ()
    """Every other tagged text, in order, with its tag's name."""
    batch: str | None = None
    """The id of its batch."""
    custom_id: str | None = None
    usage: dict | None = None
    """In the API's own shape. `None` until the request is answered, and for one that was not billed."""
    cost_usd: float = 0.0

    @property
    def system(self) -> str:
        return _text(self.body.get("system", []))


def _text(content: str | list[dict]) -> str:
    return "\n\n".join(block["text"] for block in blocks(content))


def see(body: dict, *, batch: str | None = None, custom_id: str | None = None) -> Seen:
    turn = _text(body["messages"][-1]["content"])
    tagged = [(name, text) for name, _, text in _SECTION.findall(turn)]
    sections = {name: text for name, text in tagged if name in _FIELDS}
    traits = _TRAITS.search(turn)
    return Seen(
        body=body,
        model=body["model"],
        traits=tuple(traits.group(1).split(", ")) if traits else (),
        wants_report=schema_of(body) is None and not _ASKS_FOR_SCORES_AS_JSON.search(_text(body.get("system", []))),
        context=tuple(each for each in tagged if each[0] not in _FIELDS),
        batch=batch,
        custom_id=custom_id,
        **{"message": turn, **sections},
    )
