"""Where conversations went wrong, as a judge has said."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from traitgraph.message import Message
from traitgraph.rubric.material import Material
from traitgraph.store.context import PageOfContexts
from traitgraph_graph.store import Store, Transaction

PARTS_NUMBERED = ("all_tools", "ending_tools")
"""The parts of a context that the number of a turn rests on."""


@dataclass(frozen=True, kw_only=True)
class Location:
    """The turn at which a conversation failed a trait."""

    trait: str
    position: int
    quote: str
    why: str | None
    judgment: str
    is_linked: bool
    """Whether the graph has its edge."""


class BranchEnd(NamedTuple):
    """The last message of a branch, with its context, and where the branch went wrong."""

    message: Message
    locations: list[Location]
    """Only those that are about today's score, and about the turns as they are now."""


def read_branch_ends(reader: Store | Transaction, ids: Sequence[str]) -> list[BranchEnd]:
    """Return those of these messages that are stored."""
    contexts, ends = PageOfContexts(reader, ids), []
    for row in reader.read("conversations/ends", ids=ids):
        found = row.pop("locations")
        message = Message(**row, context=contexts.of(row["id"]))
        numbered = set(Material.of(message).seen(PARTS_NUMBERED)) if found else set()
        standing = [each for each in found if numbered <= set(each.pop("seen")) and each["quote"]]
        ends.append(BranchEnd(message, list({each["trait"]: Location(**each) for each in standing}.values())))
    return ends
