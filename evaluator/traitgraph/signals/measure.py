"""The three deterministic signals of a message: filler, preamble and density."""

from collections.abc import Sequence
from dataclasses import dataclass

from traitgraph.signals import wordlists
from traitgraph.signals.density import WORD, density
from traitgraph.signals.matching import Match, PhraseMatcher, fold
from traitgraph.signals.preamble import PreambleFinder
from traitgraph.signals.voice import without_code, without_quotations


@dataclass(frozen=True, slots=True)
class Signals:
    """What was measured in one message with no judge."""

    filler_count: int
    preamble_words: int
    density: float | None
    """Content words over all words outside code. `None` when nothing shows the text to be English."""
    fillers: tuple[str, ...] = ()
    """The filler phrases that were counted, in lower case and in the order of the text."""


class SignalReader:
    """Measures the signals of messages. `extra_phrases` count as filler beside the built-in ones."""

    def __init__(self, extra_phrases: Sequence[str] = ()) -> None:
        self._fillers = PhraseMatcher(
            [*wordlists.phrases("pleasantries"), *wordlists.phrases("padding"), *extra_phrases]
        )
        self._preamble = PreambleFinder(extra_phrases)

    def measure(self, text: str) -> Signals:
        """Return the text's signals. Filler is not counted in code or quotations."""
        prose = without_code(text)
        own_words = fold(without_quotations(prose))
        opening = self._preamble.find(own_words)
        fillers = _count_overlaps_once([*opening.interjections, *self._fillers.find(own_words)])
        return Signals(
            filler_count=len(fillers),
            preamble_words=len(WORD.findall(fold(text[: opening.end]))),
            density=density(fold(prose)),
            fillers=fillers,
        )


def _count_overlaps_once(matches: list[Match]) -> tuple[str, ...]:
    phrases, reach = [], 0
    for start, end, phrase in sorted(matches, key=lambda match: (match.start, -match.end)):
        if start >= reach:
            phrases.append(phrase)
        reach = max(reach, end)
    return tuple(phrases)
