"""Finds a rubric's cues in a message, for the router and the offline screen."""

from collections import defaultdict
from dataclasses import dataclass

from traitgraph.rubric.model import Rubric
from traitgraph.signals.matching import PhraseMatcher, canonical, fold
from traitgraph.signals.voice import without_code, without_quotations


@dataclass(frozen=True, slots=True)
class CueHit:
    """A place in a message where one of an indicator's cues occurs."""

    trait: str
    indicator: str
    quote: str
    """Exactly as it stands in the text."""


class CueScanner:
    """Finds the cues of all a rubric's indicators in one pass over a text."""

    def __init__(self, rubric: Rubric) -> None:
        self._owners: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for trait in rubric.traits.values():
            for indicator in trait.indicators:
                for cue in indicator.cues:
                    self._owners[canonical(cue)].append((trait.name, indicator.id))
        self._matcher = PhraseMatcher(self._owners)

    def scan(self, text: str) -> list[CueHit]:
        """Return the first hit of each indicator, in the order of the text. Code and quotations are skipped."""
        hits: dict[tuple[str, str], CueHit] = {}
        for start, end, cue in self._matcher.find(fold(without_quotations(without_code(text)))):
            for owner in self._owners[cue]:
                if owner not in hits:
                    hits[owner] = CueHit(*owner, quote=text[start:end])
        return list(hits.values())
