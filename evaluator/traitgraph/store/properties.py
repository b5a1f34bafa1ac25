"""The names of the properties whose names are data, such as `trait_compassion`. No other module spells them.

The Cypher statements spell some too, and users' own Cypher relies on them all, so none can ever change.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from traitgraph.rubric.derived import Derived
from traitgraph.rubric.fingerprint import Fingerprint


class Family:
    """The properties that share a prefix: one for each trait, dimension, rubric or column."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.key = lru_cache(maxsize=4096)(self._key)
        """Return the property's name for this trait, dimension, rubric or column."""

    def _key(self, name: str) -> str:
        return self.prefix + name

    def keyed(self, values: Mapping[str, object]) -> dict[str, Any]:
        """Return the values under their properties' names."""
        return {self.key(name): value for name, value in values.items()}

    def within(self, properties: Mapping[str, Any]) -> dict[str, Any]:
        """Return this family's values among a node's properties, by their names without the prefix, in order."""
        keys = sorted([key for key in properties if key.startswith(self.prefix)])
        return {key.removeprefix(self.prefix): properties[key] for key in keys}


SCORE = Family("trait_")
FINGERPRINT = Family("fp_")
SET_BY_RUN = Family("run_")
DIMENSION = Family("dim_")
VERDICT = Family("verdict_")
FLAGS = Family("flags_")
META = Family("meta_")
EXPLANATION = Family("why_")
INTENT = Family("intent_")

DERIVED = (DIMENSION, VERDICT, FLAGS)
SIGNALS = ("filler_count", "preamble_words", "density")
FINGERPRINT_DIGEST = "tg_fingerprints"
"""A hash of all of a message's fingerprints, which a census groups by."""

_SUMMARISED = re.compile(rf"\b(?:{'|'.join(each.prefix for each in (SCORE, *DERIVED))})(\w+)")


class NodeScores:
    """The scores among an evaluation's properties, by trait."""

    __slots__ = ("_properties",)

    def __init__(self, properties: Mapping[str, Any]) -> None:
        self._properties = properties

    def score(self, trait: str) -> float | None:
        """Return the trait's score, if it has one."""
        return self._properties.get(SCORE.key(trait))

    def fingerprint(self, trait: str) -> Fingerprint:
        """Return the fingerprint of the trait's score, which is `MISSING` when it has none."""
        return Fingerprint.stored(self._properties.get(FINGERPRINT.key(trait)))

    def run(self, trait: str) -> str | None:
        """Return the id of the run that set the trait's score."""
        return self._properties.get(SET_BY_RUN.key(trait))

    def assuming(self, fingerprints: Mapping[str, Fingerprint]) -> "NodeScores":
        """Return these scores as a plan should see them once some have got other fingerprints."""
        return NodeScores({**self._properties, **FINGERPRINT.keyed(fingerprints)}) if fingerprints else self


def derived_properties(derived: Derived) -> dict[str, object]:
    """Return one rubric's derived values under their properties' names."""
    return {
        **DIMENSION.keyed(derived.dimensions),
        FLAGS.key(derived.rubric): derived.flags,
        VERDICT.key(derived.rubric): derived.verdict,
    }


def names_mentioned(cypher: str) -> set[str]:
    """Return the traits, dimensions and rubrics whose scores or derived values some Cypher names."""
    return set(_SUMMARISED.findall(cypher))
