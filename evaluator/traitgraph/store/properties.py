"""The names of the properties whose names are data, such as `trait_compassion`. No other module spells them.

The Cypher statements spell some too, and users' own Cypher relies on them all, so none can ever change.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from traitgraph.hashing import digest_of_set
from traitgraph.rubric.derived import Derived
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.scales import NOT_APPLICABLE, Value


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
        return dict(zip(map(self.key, values), values.values(), strict=True))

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
ORIGIN = Family("origin_")
"""The source of a column, a reference, a system prompt or evidence that came from another source than its message."""
EXPLANATION = Family("why_")
INTENT = Family("intent_")
CONTEXT_HASH = Family("ctx_")

DERIVED = (DIMENSION, VERDICT, FLAGS)
SIGNALS = ("filler_count", "preamble_words", "density")
FINGERPRINT_DIGEST = "tg_fingerprints"

_SUMMARISED = re.compile(rf"\b(?:{'|'.join(each.prefix for each in (SCORE, *DERIVED))})(\w+)")


class NodeScores:
    """The scores among an evaluation's properties, by trait."""

    __slots__ = ("_properties",)

    def __init__(self, properties: Mapping[str, Any]) -> None:
        self._properties = properties

    def score(self, trait: str) -> Value | None:
        """Return the trait's answer, if it has one. A fingerprint with no value beside it is `NOT_APPLICABLE`."""
        value: Value | None = self._properties.get(SCORE.key(trait))
        return NOT_APPLICABLE if value is None and self._properties.get(FINGERPRINT.key(trait)) else value

    def number(self, trait: str) -> float | None:
        """Return the trait's score if that is a number."""
        value = self._properties.get(SCORE.key(trait))
        return None if isinstance(value, str) else value

    def fingerprint(self, trait: str) -> Fingerprint:
        """Return the fingerprint of the trait's score, which is `MISSING` when it has none."""
        return Fingerprint.stored(self._properties.get(FINGERPRINT.key(trait)))

    def run(self, trait: str) -> str | None:
        """Return the id of the run that set the trait's score."""
        return self._properties.get(SET_BY_RUN.key(trait))

    def assuming(self, fingerprints: Mapping[str, Fingerprint]) -> "NodeScores":
        """Return these scores as a plan should see them once some have got other fingerprints."""
        return NodeScores({**self._properties, **FINGERPRINT.keyed(fingerprints)}) if fingerprints else self


def stored_value(value: Value | None) -> Value | None:
    """Return a score as a property holds it: not applicable is the property's absence."""
    return None if value == NOT_APPLICABLE else value


def fingerprint_digest(properties: Mapping[str, Any]) -> str:
    """Return what a census groups by: a hash of a node's fingerprints, marked where its context or a gap matters."""
    held = [item for item in properties.items() if item[0].startswith(FINGERPRINT.prefix) and item[1]]
    start = len(FINGERPRINT.prefix)
    held += [(NOT_APPLICABLE, key) for key, _ in held if properties.get(SCORE.key(key[start:])) is None]
    if properties.get("has_context"):
        held.append(("context", "known"))
    return digest_of_set(frozenset(held))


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
