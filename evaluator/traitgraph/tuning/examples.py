"""The labelled messages that one trait can be tuned on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from traitgraph.agreement.results import Labelled
from traitgraph.rubric.material import VisibleParts, sent_hash, view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.selection import Selection
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.labels import labelled_messages, read_labels_and_controls
from traitgraph.store.selecting import cypher_filter, in_pages
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True, slots=True)
class Example(Labelled):
    """A message with its labels on one trait."""

    conversation: str
    """The message's own id, where it belongs to none."""
    material: str
    """A hash of all that the judge is shown of it."""


def read_examples(store: Store, rubric: Rubric, trait: Trait, selection: Selection) -> Iterator[Example]:
    """Yield the selected messages that have a label on the trait, and that the judge can be asked about."""
    conversations: Mapping[str, str | None] = labelled_messages(store, cypher_filter(store, selection))
    view = view_of(rubric, trait)
    for page in in_pages(conversations):
        opinions = read_labels_and_controls(store, page, rubric.renames)
        for evaluation in read_evaluations(store, page):
            id = evaluation.message.id
            given = opinions[id, trait.name]
            labels = given.labels_for(trait)
            example = Example(
                id=id,
                labels=labels,
                notes={rater: note for rater in labels if (note := given.notes[rater])},
                conversation=conversations[id] or id,
                material=sent_hash(evaluation.message, evaluation.material, view),
            )
            # With no `applies_if`, no wording could make the judge say that the trait does not apply.
            if labels and can_be_asked(evaluation, view) and (trait.applies_if or example.label != NOT_APPLICABLE):
                yield example


def can_be_asked(evaluation: StoredEvaluation, view: VisibleParts) -> bool:
    """Say whether a message has all that a trait must see, and was not refused when it was to be scored."""
    material = evaluation.material
    if material.lacks_context_for(view) or material.lacks(view):
        return False
    latest = next((each for each in evaluation.judgments_on(view) if each.purpose == "score"), None)
    return latest is None or latest.outcome != "refused"
