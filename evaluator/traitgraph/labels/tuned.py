"""Finds the messages whose labels a trait's present wording was tuned on. The judge looks too good on those."""

import re
from itertools import pairwise

from traitgraph.rubric.model import Trait
from traitgraph.store.tunings import PastTuning, past_tunings
from traitgraph_graph.store import Store


def tunable_words(trait: Trait) -> str:
    """Return the description and the texts of the anchors or choices, a line each."""
    return "\n".join([trait.description, *(text for _, text in (*trait.anchors, *trait.choices))])


def tuned_on(store: Store, trait: Trait) -> set[str]:
    """Return the ids that were learned from by the tunings that led to the present wording, one after another."""
    left, wordings, ids = past_tunings(store, trait), [tunable_words(trait)], set[str]()
    while wordings:
        words = wordings.pop()
        for tuning in [each for each in left if _comes_from(words, each)]:
            left.remove(tuning)
            ids |= tuning.learned_from
            wordings.append(tuning.tuned_from or "")
    return ids


def _comes_from(words: str, tuning: PastTuning) -> bool:
    """Say whether a wording has half of what a tuning added, so that touching a candidate up does not clear it."""
    if tuning.tuned_to is None:
        return False
    added = _word_pairs(tuning.tuned_to) - _word_pairs(tuning.tuned_from or "")
    return words == tuning.tuned_to or 0 < len(added) <= 2 * len(added & _word_pairs(words))


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text.lower())))
