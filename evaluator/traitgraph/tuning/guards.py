"""The checks that cost nothing, and that a proposal must pass before any call is made under it."""

from collections.abc import Iterable

from traitgraph.rubric.fingerprint import wording as told_about
from traitgraph.rubric.lint import lint
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.tuning.copying import CopyFinder
from traitgraph.tuning.search import Rejection
from traitgraph.tuning.wording import Wording

_ROOM = 1_500
_GROWTH = 1.5


class Guards:
    """Holds the proposals for one trait to a length, to words of their own, and to lint."""

    def __init__(self, rubric: Rubric, trait: Trait, texts: Iterable[str]) -> None:
        self.longest = max(_ROOM, round(_GROWTH * Wording.of(trait).length))
        """In characters, for the description and the anchors together."""
        own_words = (
            text for each in rubric.traits.values() for text in [each.name, *told_about(rubric, each).values()]
        )
        self._copies = CopyFinder(texts, own_words)
        self._known_findings = {each.problem for each in lint(rubric)}

    def rejection(self, wording: Wording, reworded: Rubric) -> Rejection | None:
        """Return why a wording cannot be used. What lint finds in the present rubric is not held against it."""
        if wording.length > self.longest:
            return Rejection(f"it has {wording.length:,} characters, and may have {self.longest:,}")
        for text in wording.texts:
            if phrase := self._copies.phrase_in(text):
                return Rejection(f'it copies "{phrase}" from a message')
            if name := self._copies.name_in(text):
                return Rejection(f'it takes the name or number "{name}" from a message')
        for finding in lint(reworded):
            if finding.problem not in self._known_findings:
                return Rejection(f"it fails lint ({finding.check}): {finding.problem.rstrip('.')}")
        return None
