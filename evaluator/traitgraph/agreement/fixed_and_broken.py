"""What an edit does on the labelled messages: which disagreements it fixes, and which agreements it breaks.

A number is right within half a step or a tenth of the scale, whichever is more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from traitgraph.errors import InputError
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Scale, Value
from traitgraph.selection import Selection
from traitgraph.stats.label_errors import agrees
from traitgraph.store.labels import labelled_messages, read_labels_and_controls
from traitgraph.store.selecting import cypher_filter, in_pages
from traitgraph_graph.store import Store


@dataclass(kw_only=True)
class LabelledChange:
    """How one trait's answers on the labelled messages changed."""

    n: int = 0
    """The messages that have a label, and an answer both before and after."""
    fixed: list[str] = field(default_factory=list)
    """The ids of those that agree with their label now, and did not before."""
    broke: list[str] = field(default_factory=list)
    still_wrong: int = 0


def count_change(change: LabelledChange, id: str, answers: tuple[Value, Value], label: Value, scale: Scale) -> None:
    """Count one message by its answers before and after."""
    was_right, is_right = (agrees(each, label, scale) for each in answers)
    change.n += 1
    if was_right != is_right:
        (change.fixed if is_right else change.broke).append(id)
    elif not is_right:
        change.still_wrong += 1


def ids_with_labels(store: Store, rubric: Rubric, traits: Sequence[str], selection: Selection) -> list[str]:
    """Return the selected messages that have a label on one of these traits. It is an error if there is none."""
    found = []
    for page in in_pages(sorted(labelled_messages(store, cypher_filter(store, selection)))):
        opinions = read_labels_and_controls(store, page, rubric.renames)
        found += [id for id in page if any(opinions[id, name].labels_for(rubric.traits[name]) for name in traits)]
    if not found:
        named = " or ".join(traits) if len(traits) <= 4 else f"the rubric {rubric.name}"
        raise InputError(
            f"no selected message has a label for {named}. `traitgraph sample labels.xlsx` writes a sheet to fill "
            "in, and `traitgraph calibrate labels.xlsx` reads it."
        )
    return found
