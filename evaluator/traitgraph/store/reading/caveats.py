"""What to tell someone who is about to read a summary of stored scores."""

from collections.abc import Sequence

from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.store.reading.census import Census


def caveats(
    census: Census, rubric: Rubric, judge: JudgeIdentity | None = None, *, traits: Sequence[str] | None = None
) -> list[str]:
    """Return warnings to print beside a summary: mixed wordings, offline scores and off-scale scores.

    Stale scores are reported too when `judge` is given.
    """
    today = fingerprint.fingerprints(rubric, judge) if judge else {}
    stale = off_scale = absent = 0
    for trait in census.traits if traits is None else traits:
        own = census.in_unit(rubric.traits[trait].unit)
        for stored, messages in own.of(trait).items():
            absent += own.not_applicable[trait, stored]
            if stored != MISSING and not stored.is_on_scale_of(rubric.traits[trait]):
                off_scale += messages
            elif today and stored.state(today[trait]) == "stale":
                stale += messages
    notes = census.caveats(traits)
    if absent:
        notes.append(f"Answers of not applicable are left out ({absent:,}).")
    if stale:
        notes.append(f"Stale scores are counted ({stale:,}). `traitgraph rescore` refreshes them.")
    if off_scale:
        notes.append(f"Scores on another scale or polarity are left out ({off_scale:,}).")
    return notes
